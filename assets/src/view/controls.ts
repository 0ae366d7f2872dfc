// The buttons of one waiting edit. They stand before it, where the length of an alternative cannot move them.
import { Facet } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { type Proposal, chosenOf } from "../state/proposals";
import { accept, nextAlternative, reject, runOf } from "../state/review";
import { type Span, sameAs } from "../state/spans";
import { REPEATS } from "./clicks";
import { element, iconButton } from "./dom";

interface ReviewHost {
  mayRetry(job?: string): boolean;
  retry(id: string): unknown;
  addWord(span: Span): unknown;
}

export const reviewHost = Facet.define<ReviewHost, ReviewHost | undefined>({ combine: ([host]) => host });

// Alternatives in different places, as Fix bugs has, get their buttons above the text.
export const roams = (proposal: Proposal) => !proposal.candidates.every(sameAs(chosenOf(proposal)));

export function reviewControls(view: EditorView, proposal: Proposal) {
  const { id, candidates, choice } = proposal;
  const host = view.state.facet(reviewHost);
  const count = `${candidates.length}`;
  const place = `${`${choice + 1}`.padStart(count.length, "\u2007")}/${count} ›`;
  const addWord = () => host?.addWord(chosenOf(proposal));
  return element(
    "span",
    { class: "lacuna-controls", role: "group", "aria-label": "Review this edit" },
    iconButton("✓", "Accept this edit", () => accept(view, id)),
    iconButton("✕", "Reject this edit", () => reject(view, id)),
    host?.mayRetry(runOf(view.state, proposal)?.job) ? iconButton("↻", "Retry this edit", () => host.retry(id)) : "",
    candidates.length > 1 ? iconButton(place, "Next alternative", () => nextAlternative(view, id), REPEATS) : "",
    chosenOf(proposal).kind === "spelling" ? iconButton("+", "Add word to your dictionary", addWord) : "",
  );
}
