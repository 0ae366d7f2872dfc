// What belongs to a document beside its text: its name, its language, and what the user has told its jobs.
import { StateEffect, StateField } from "@codemirror/state";
import type { Editor } from "./editor";

// An empty name or language is worked out from the text.
const NO_TEXTS = { name: "", language: "", instruction: "", notes: "", words: "", traceback: "", checks: "" };
export type TextDetail = keyof typeof NO_TEXTS;
export type Details = typeof NO_TEXTS & { context: { filename: string; text: string }[] };
export const NO_DETAILS: Details = { ...NO_TEXTS, context: [] };

export const setDetails = StateEffect.define<Partial<Details>>();

export const details = StateField.define<Details>({
  create: () => NO_DETAILS,
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setDetails) ? { ...value, ...effect.value } : value), before),
});

export const changeDetails = (editor: Editor, changed: Partial<Details>) =>
  editor.dispatch({ effects: setDetails.of(changed) });
