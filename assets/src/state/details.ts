// What belongs to a document beside its text: its name, its language, and what the user has told its jobs.
import { StateEffect, StateField } from "@codemirror/state";
import type { Editor } from "./editor";

// An empty name or language is worked out from the text.
export const NO_DETAILS = { name: "", language: "", instruction: "", notes: "", words: "", traceback: "", checks: "" };
export type Details = typeof NO_DETAILS;

export const setDetails = StateEffect.define<Partial<Details>>();

export const details = StateField.define<Details>({
  create: () => NO_DETAILS,
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setDetails) ? { ...value, ...effect.value } : value), before),
});

export const changeDetails = (editor: Editor, changed: Partial<Details>) =>
  editor.dispatch({ effects: setDetails.of(changed) });
