// What the state needs from the page around it, so that it also runs without one.
import { isolateHistory } from "@codemirror/commands";
import type { EditorState, TransactionSpec } from "@codemirror/state";

export type Editor = { readonly state: EditorState; dispatch(spec: TransactionSpec): void };
export type Notify = (text: string, tone?: "busy" | "error") => void;

export const dispatchUndoStep = (editor: Editor, spec: TransactionSpec) =>
  editor.dispatch({ ...spec, annotations: isolateHistory.of("full") });
