// Scrolling to a run or an edit.
import { EditorView } from "@codemirror/view";
import type { Span } from "../state/spans";

const MARGIN_PIXELS = 40;

// Text that is only added is drawn before its place, so it starts where the character before it ends.
const startOf = ({ from, to }: Span) => (from === to ? Math.max(0, from - 1) : from);

// Whether some of it can be seen.
export function isOnScreen(view: EditorView, span: Span) {
  const { top, bottom } = view.scrollDOM.getBoundingClientRect();
  const [start, end] = [view.coordsAtPos(startOf(span), -1), view.coordsAtPos(span.to, 1)];
  return Boolean(start && end && start.top < bottom && end.bottom > top);
}

// Whether its start can be seen, with some room.
function isInSight(view: EditorView, span: Span) {
  const place = view.coordsAtPos(startOf(span), -1);
  const { scrollTop, scrollHeight, clientHeight } = view.scrollDOM;
  const { top, bottom } = view.scrollDOM.getBoundingClientRect();
  const [above, below] = [scrollTop, scrollHeight - clientHeight - scrollTop].map((room) =>
    Math.min(room, MARGIN_PIXELS),
  );
  return place && place.top >= top + above! && place.bottom <= bottom - below!;
}

// What scrolls to the first of these, unless one is in sight. Most of the room is left for the text that follows.
export function revealing(view: EditorView, spans: Span[]) {
  const [first] = spans;
  if (!first || spans.some((span) => isInSight(view, span))) return [];
  return [EditorView.scrollIntoView(startOf(first), { y: "start", yMargin: view.scrollDOM.clientHeight / 3 })];
}
