// The stored form of the document. docs/editor.md describes it.
import { type EditorState, Transaction } from "@codemirror/state";
import type { SourceFile } from "../api/types";
import type { Editor } from "./editor";
import { type Gap, addMask, masks } from "./gaps";
import { setSourceFile, sourceFile } from "./source";

const VERSION = 1;

export type Draft = { version: number; text: string; masks: Gap[]; language: string; file: SourceFile | null };

export const draftOf = (state: EditorState, language: string): Draft => ({
  version: VERSION,
  text: state.doc.toString(),
  masks: state.field(masks),
  language,
  file: state.field(sourceFile),
});

export function restoreDraft(editor: Editor, draft: Draft) {
  if (draft.version !== VERSION) throw new Error("it is from a newer Lacuna");
  editor.dispatch({
    changes: { from: 0, insert: draft.text },
    effects: [...draft.masks.map((mask) => addMask.of(mask)), setSourceFile.of(draft.file)],
    annotations: Transaction.addToHistory.of(false),
  });
}
