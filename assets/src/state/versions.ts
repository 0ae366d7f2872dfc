// Earlier versions of a document. One is kept before text goes, because undo does not outlive the tab.
import type { EditorState, Transaction } from "@codemirror/state";
import { changesBetween } from "./diff";
import { type Editor, dispatchUndoStep, newId } from "./editor";
import { type Gap, masks, setMasks } from "./gaps";

export type Version = { id: string; savedAt: number; reason: string; text: string; masks: Gap[] };

const MOST_VERSIONS = 50;
const LATEST_VERSIONS = 15;
const DELETED_CHARACTERS = 20;
const EVERY_MILLISECONDS = 10 * 60_000;

// What a change takes out, and does not put in again elsewhere as a move does.
function lostIn({ changes, startState }: Transaction) {
  const [deleted, inserted]: [string[], string[]] = [[], []];
  changes.iterChanges((from, to, _from, _to, text) => {
    deleted.push(startState.sliceDoc(from, to));
    inserted.push(text.toString().trim());
  });
  return deleted.filter((text) => !text.trim() || !inserted.includes(text.trim()));
}

export class VersionKeeper {
  // Those that are not stored yet.
  unsaved: Version[] = [];
  private last?: Version;
  // Text that goes a letter at a time adds up.
  private deleting?: { from: EditorState; count: number };

  note(transaction: Transaction) {
    const { startState, changes, newDoc } = transaction;
    if (!transaction.docChanged) return;
    const isHistory = transaction.isUserEvent("undo") || transaction.isUserEvent("redo");
    const lost = lostIn(transaction).filter((text) => !(isHistory && this.last?.text.includes(text)));
    const count = lost.join("").length;
    const isAccepting = transaction.isUserEvent("input.accept");
    const deleting = { from: this.deleting?.from ?? startState, count: (this.deleting?.count ?? 0) + count };
    if (isAccepting) this.keep(startState, "Before accepting edits");
    else if (transaction.isUserEvent("revert")) this.keep(startState, "Before going back");
    else if (count && (deleting.count >= DELETED_CHARACTERS || count === changes.length))
      this.keep(deleting.from, "Before a deletion");
    else if (Date.now() - (this.last?.savedAt ?? 0) > EVERY_MILLISECONDS) this.keep(startState, "Before more editing");
    this.deleting = !isAccepting && newDoc.length === changes.length - count ? deleting : undefined;
  }

  // The text has changed in another tab, which keeps its own versions.
  interrupt() {
    this.deleting = undefined;
  }

  private keep(state: EditorState, reason: string) {
    const text = state.doc.toString();
    if (!text.trim() || text === this.last?.text) return;
    this.last = { id: newId(), savedAt: Date.now(), reason, text, masks: state.field(masks) };
    this.unsaved = withVersions(this.unsaved, [this.last]);
  }
}

// Oldest first. The first and the latest stay. Of the rest, those go that followed soonest on another, so that a
// burst of versions never pushes out the old ones.
export function withVersions(stored: Version[], added: Version[]) {
  const all = [...stored, ...added.filter(({ id }) => !stored.some((version) => version.id === id))];
  while (all.length > MOST_VERSIONS) {
    const waits = all.slice(1, -LATEST_VERSIONS).map(({ savedAt }, before) => savedAt - all[before]!.savedAt);
    all.splice(1 + waits.lastIndexOf(Math.min(...waits)), 1);
  }
  return all;
}

export const goBackTo = (editor: Editor, version: Version) =>
  dispatchUndoStep(editor, {
    changes: changesBetween(editor.state.sliceDoc(), version.text),
    effects: setMasks.of(version.masks),
    userEvent: "revert",
  });
