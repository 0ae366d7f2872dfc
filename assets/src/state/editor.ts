// What the state needs from the page around it, so that it also runs without one.
import { invertedEffects, isolateHistory } from "@codemirror/commands";
import type { EditorState, StateEffectType, StateField, TransactionSpec } from "@codemirror/state";

export type Editor = { readonly state: EditorState; dispatch(spec: TransactionSpec): void };

export const dispatchUndoStep = (editor: Editor, spec: TransactionSpec) =>
  editor.dispatch({ ...spec, annotations: isolateHistory.of("full") });

// Undo restores the field whole. That is exact as long as every change of the text is in the history,
// another tab's too.
export const undoable = <T>(field: StateField<T>, restore: StateEffectType<T>, ...causes: unknown[]) =>
  invertedEffects.of(({ docChanged, effects, startState }) =>
    docChanged || effects.some((effect) => [restore, ...causes].some((cause) => effect.is(cause as typeof restore)))
      ? [restore.of(startState.field(field))]
      : [],
  );

// `crypto.randomUUID` is missing on a page that another machine serves over HTTP.
export const newId = () => crypto.getRandomValues(new BigUint64Array(1)).join();
