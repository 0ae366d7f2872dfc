// What the user has asked to see of a draft, beside its text.
import { StateEffect, StateField } from "@codemirror/state";
import type { Editor } from "./editor";

export type Look = "old" | "authors";

const setLook = StateEffect.define<Partial<Record<Look, boolean>>>();

export const looks = StateField.define<Record<Look, boolean>>({
  create: () => ({ old: false, authors: false }),
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setLook) ? { ...value, ...effect.value } : value), before),
});

export const toggleLook = (editor: Editor, look: Look, isOn = !editor.state.field(looks)[look]) =>
  editor.dispatch({ effects: setLook.of({ [look]: isOn }) });
