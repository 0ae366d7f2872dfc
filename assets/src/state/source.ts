// The file that the text came from. Its own bytes stay in the page, so that a download has the form that it came in.
import { invertedEffects } from "@codemirror/commands";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import type { SourceFile } from "../api/types";
import { type Editor, dispatchUndoStep } from "./editor";
import { changedSpans, sameAs } from "./spans";

export const setSourceFile = StateEffect.define<SourceFile | null>();

// Pasted text gets one with no name, from just before its first accepted edit.
export const sourceFile = StateField.define<SourceFile | null>({
  create: () => null,
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setSourceFile) ? effect.value : value), before),
});

export function base64(bytes: Uint8Array) {
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192)
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  return btoa(binary);
}

export const sourceOrText = (state: EditorState): SourceFile =>
  state.field(sourceFile) ?? { content: base64(new TextEncoder().encode(state.doc.toString())), encoding: "utf-8" };

export const sourceState = [
  sourceFile,
  invertedEffects.of(({ effects, startState }) =>
    effects.some((effect) => effect.is(setSourceFile)) ? [setSourceFile.of(startState.field(sourceFile))] : [],
  ),
  EditorState.transactionExtender.of((transaction) => {
    const { effects, changes, startState } = transaction;
    const known = startState.field(sourceFile);
    if (effects.some((effect) => effect.is(setSourceFile))) return null;
    if (transaction.isUserEvent("input.accept"))
      return known ? null : { effects: setSourceFile.of(sourceOrText(startState)) };
    const replacesAll = changedSpans(changes).some(sameAs({ from: 0, to: startState.doc.length }));
    return known && replacesAll ? { effects: setSourceFile.of(null) } : null;
  }),
];

export function replaceDocument(editor: Editor, text: string, file: SourceFile | null = null) {
  const changes = { from: 0, to: editor.state.doc.length, insert: text };
  const effects = setSourceFile.of(file);
  dispatchUndoStep(editor, { changes, effects, selection: { anchor: 0 }, scrollIntoView: true });
}
