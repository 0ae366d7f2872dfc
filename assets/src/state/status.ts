// What the page says about the document, and what it offers to do next. Both follow from the state.
import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import type { Editor } from "./editor";
import { gapsOf } from "./gaps";
import { isReplaying, isRunning } from "./overlay";
import { chosenOf } from "./proposals";
import { proposalsOf, review, setReview } from "./review";
import { overlapping } from "./spans";
import { counted, inPageTerms } from "./wording";

export type Offer = { label: string; action(): unknown };
// The outcome of the last thing that was done.
export type Notice = { text: string; tone?: "busy" | "warning" | "error"; offer?: Offer };

export const setNotice = StateEffect.define<Notice | null>();

export const notice = StateField.define<Notice | null>({
  create: () => null,
  update(before, transaction) {
    const { docChanged, effects } = transaction;
    const isHistory = transaction.isUserEvent("undo") || transaction.isUserEvent("redo");
    const isStale = docChanged || isHistory || effects.some((effect) => effect.is(setReview));
    const kept = isStale && before?.tone !== "busy" ? null : before;
    return effects.reduce((value, effect) => (effect.is(setNotice) ? effect.value : value), kept);
  },
});

export const notify = (editor: Editor, text: string, tone?: Notice["tone"], offer?: Offer) =>
  editor.dispatch({ effects: setNotice.of({ text, tone, offer }) });

export function statusText(state: EditorState) {
  const { proposals, flags } = state.field(review);
  const { text = "" } = state.field(notice) ?? {};
  const counts = [
    proposals.length ? `${counted(proposals.length, "edit")} to review.` : "",
    flags.length ? `${counted(flags.length, "doubt")} flagged, and not changed.` : "",
  ];
  return [...counts, inPageTerms(text)].filter(Boolean).join(" ");
}

// The gaps that no waiting edit fills.
export function openGaps(state: EditorState) {
  const filled = proposalsOf(state).map(chosenOf);
  return gapsOf(state).filter((gap) => !filled.some(overlapping(gap)));
}

export function nextStep(state: EditorState) {
  if (isRunning(state)) return "stop";
  if (isReplaying(state)) return "result";
  if (openGaps(state).length) return "fill";
  return proposalsOf(state).length ? "accept" : "job";
}
