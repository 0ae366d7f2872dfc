// Earlier versions of a document. One is kept before text goes, because undo does not outlive the tab.
import type { EditorState, Transaction } from "@codemirror/state";
import { changeTo } from "./document";
import { type Editor, dispatchUndoStep, newId } from "./editor";
import { type Gap, masks, setMasks } from "./gaps";
import { changedSpans } from "./spans";

export type Version = { id: string; savedAt: number; reason: string; text: string; masks: Gap[] };

const MOST_VERSIONS = 50;
const DELETED_CHARACTERS = 20;
const EVERY_MILLISECONDS = 10 * 60_000;

export class VersionKeeper {
  // Those that are not stored yet.
  unsaved: Version[] = [];
  private last?: Version;
  private isAccepting = false;
  // Text that goes a letter at a time adds up.
  private deleting?: { from: EditorState; count: number };

  note(transaction: Transaction) {
    const { startState, changes, newDoc } = transaction;
    if (!transaction.docChanged) return;
    const count = changedSpans(changes).reduce((sum, { from, to }) => sum + to - from, 0);
    const isAccepting = transaction.isUserEvent("input.accept");
    const deleting = { from: this.deleting?.from ?? startState, count: (this.deleting?.count ?? 0) + count };
    if (isAccepting) {
      if (!this.isAccepting) this.keep(startState, "Before accepting edits");
    } else if (transaction.isUserEvent("revert")) this.keep(startState, "Before going back");
    else if (count && (deleting.count >= DELETED_CHARACTERS || count === changes.length))
      this.keep(deleting.from, "Before a deletion");
    else if (Date.now() - (this.last?.savedAt ?? 0) > EVERY_MILLISECONDS) this.keep(startState, "Before more editing");
    this.isAccepting = isAccepting;
    this.deleting = !isAccepting && newDoc.length === changes.length - count ? deleting : undefined;
  }

  // The text has changed in another tab, which keeps its own versions.
  interrupt() {
    this.isAccepting = false;
    this.deleting = undefined;
  }

  private keep(state: EditorState, reason: string) {
    const text = state.doc.toString();
    if (!text.trim() || text === this.last?.text) return;
    this.last = { id: newId(), savedAt: Date.now(), reason, text, masks: state.field(masks) };
    this.unsaved = withVersions(this.unsaved, [this.last]);
  }
}

// Oldest first. The very first stays, since it is the text as it was opened or pasted.
export function withVersions(stored: Version[], added: Version[]) {
  const all = [...stored, ...added.filter(({ id }) => !stored.some((version) => version.id === id))];
  return all.toSpliced(1, Math.max(0, all.length - MOST_VERSIONS));
}

export const goBackTo = (editor: Editor, version: Version) =>
  dispatchUndoStep(editor, {
    changes: changeTo(editor.state, version.text),
    effects: setMasks.of(version.masks),
    userEvent: "revert",
  });
