// What the page says about the document, and what it offers to do next. Both follow from the state.
import { type EditorState, StateEffect, type StateEffectType, StateField } from "@codemirror/state";
import { changesChecks, setDetails } from "./details";
import type { Editor } from "./editor";
import { gapsOf } from "./gaps";
import { isReplaying, isRunning } from "./overlay";
import { chosenOf, isHeld } from "./proposals";
import { acceptable, chooseNext, proposalsOf, review, setReview } from "./review";
import { overlapping, sameAs } from "./spans";
import { verdict } from "./verdict";
import { withdrawalText } from "./withdrawals";
import { counted, inPageTerms } from "./wording";

export type Offer = { label: string; action(): unknown };
// The outcome of the last thing that was done. With `retry`, it was a run that left nothing to review somewhere.
export type Notice = {
  text: string;
  tone?: "busy" | "done" | "warning" | "error";
  offer?: Offer;
  retry?(further?: string): unknown;
};

export const setNotice = StateEffect.define<Notice | null>();

export const notice = StateField.define<Notice | null>({
  create: () => null,
  update(before, transaction) {
    const { docChanged, effects } = transaction;
    const isHistory = transaction.isUserEvent("undo") || transaction.isUserEvent("redo");
    const isAbout = (type: StateEffectType<any>) => effects.some((effect) => effect.is(type));
    // A refusal may have been about an option, and a verdict is about the checks and the alternative on show.
    const isAnswered = before?.tone === "error" && isAbout(setDetails);
    const losesVerdict = transaction.startState.field(verdict) && (changesChecks(transaction) || isAbout(chooseNext));
    const isStale = docChanged || isHistory || isAbout(setReview) || isAnswered || losesVerdict;
    const kept = isStale && before?.tone !== "busy" ? null : before;
    return effects.reduce((value, effect) => (effect.is(setNotice) ? effect.value : value), kept);
  },
});

export const notify = (editor: Editor, text: string, tone?: Notice["tone"], offer?: Offer) =>
  editor.dispatch({ effects: setNotice.of({ text, tone, offer }) });

// For when the cause of an error may have gone. What can be retried still can.
export function clearError(editor: Editor, text = "") {
  const { tone, retry } = editor.state.field(notice) ?? {};
  if (tone === "error") editor.dispatch({ effects: setNotice.of({ text, retry }) });
}

export function statusText(state: EditorState) {
  const { proposals, flags } = state.field(review);
  const { text = "" } = state.field(notice) ?? {};
  const [held, suggested] = [proposals.filter(isHeld), proposals.filter((one) => one.isSuggestion && !isHeld(one))];
  const sure = proposals.length - held.length - suggested.length;
  const counts = [
    sure ? `${counted(sure, "edit")} to review.` : "",
    held.length ? `${counted(held.length, "edit")} in doubt${sure ? ", which Accept all leaves" : ""}.` : "",
    suggested.length ? `${counted(suggested.length, "suggestion")} to review.` : "",
    flags.length ? `${counted(flags.length, "place")} to check.` : "",
  ];
  return [...counts, withdrawalText(state), inPageTerms(text)].filter(Boolean).join(" ");
}

// The gaps that no waiting edit fills.
export function openGaps(state: EditorState) {
  const filled = proposalsOf(state).map(chosenOf);
  return gapsOf(state).filter((gap) => !filled.some(overlapping(gap)));
}

export function nextStep(state: EditorState) {
  if (isRunning(state)) return "stop";
  if (isReplaying(state)) return "result";
  // While edits wait, a gap that has had its answer is not what comes next.
  const { declined } = state.field(review);
  if (openGaps(state).some((gap) => !declined.some(sameAs(gap)))) return "fill";
  if (acceptable(state).some(({ isFaint }) => !isFaint)) return "accept";
  return proposalsOf(state).some(isHeld) ? "retry" : "job";
}
