// What belongs to a document beside its text: its name, its language, and what the user has told its jobs.
import { StateEffect, StateField, type Transaction } from "@codemirror/state";
import type { Kind } from "../api/types";
import type { Editor } from "./editor";
import { replacesAll } from "./spans";

// An empty name or language is worked out from the text. `further` is what stands in Refine, `complaint` is what
// Fix bugs is told is wrong, and `checked` is the job that runs the checks: one's name, "all", or none.
const NO_TEXTS = {
  name: "",
  language: "",
  instruction: "",
  further: "",
  notes: "",
  words: "",
  traceback: "",
  complaint: "",
  checks: "",
  checked: "fix",
};
export type TextDetail = keyof typeof NO_TEXTS;
// `ignore` has the kinds of change that Proofread leaves out.
export type Details = typeof NO_TEXTS & { context: { filename: string; text: string }[]; ignore: Kind[] };
export const NO_DETAILS: Details = { ...NO_TEXTS, context: [], ignore: [] };

export const markRun = StateEffect.define<null>();
export const setDetails = StateEffect.define<Partial<Details>>();

export const details = StateField.define<Details>({
  create: () => NO_DETAILS,
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setDetails) ? { ...value, ...effect.value } : value), before),
});

// Whether the instruction was typed for this text, and has not been run.
export const isInstructionNew = StateField.define<boolean>({
  create: () => false,
  update(before, transaction) {
    const { changes, effects } = transaction;
    const typed = effects.find((effect) => effect.is(setDetails))?.value.instruction;
    if (typed !== undefined && !transaction.isUserEvent("sync")) return Boolean(typed.trim());
    return before && !effects.some((effect) => effect.is(markRun)) && !(changes.length && replacesAll(changes));
  },
});

export const changesChecks = ({ effects, startState }: Transaction) =>
  effects.some(
    (effect) =>
      effect.is(setDetails) &&
      (effect.value.checks ?? startState.field(details).checks) !== startState.field(details).checks,
  );

export const changeDetails = (editor: Editor, changed: Partial<Details>) =>
  editor.dispatch({ effects: setDetails.of(changed) });
