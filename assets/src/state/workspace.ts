// One tab's documents: the one on show, saving them, and keeping in step with other tabs.
import { isolateHistory } from "@codemirror/commands";
import { type EditorState, type Extension, Transaction, type TransactionSpec } from "@codemirror/state";
import { setDetails } from "./details";
import { type Content, FORMAT, type StoredDocument, becoming, contentOf, contentWith } from "./document";
import { hasSameContent, stateOf, titleOf, upgraded } from "./document";
import { type Editor, newId } from "./editor";
import { UNSAVED_PREFIX, type WebStorage, leave, leftoversIn } from "./leftovers";
import { isEqual, merged } from "./merge";
import { notify, setNotice } from "./status";
import type { Store, Write } from "./store";
import { VersionKeeper } from "./versions";
import { messageOf } from "./wording";

export interface WorkspaceHost {
  store: Store;
  // Functions, because a browser that blocks storage throws as soon as it is named.
  shared(): WebStorage;
  session(): WebStorage;
  extensions: Extension;
  // Has the other tabs call `sync`.
  announce(): void;
  // Before another document takes the editor.
  onLeave(): void;
  // The transactions are those of the document on show. Without them, it may be another one.
  onChange(transactions?: readonly Transaction[]): void;
}

// A document that this tab has shown. It keeps its undo history and its latest run while the tab lives.
interface Open {
  id: string;
  state: EditorState;
  // What the store holds of it, and under which revisions: more than one while a save is on its way.
  saved?: EditorState;
  bases: string[];
  // The last state that was sent to the store. Sent again, it has the same revision.
  sent?: { state: EditorState; revision: string };
  savedAt: number;
  versions: VersionKeeper;
}

const CURRENT_KEY = "lacuna.current";
const LEFT_KEY = "lacuna.left";
const COPIED = "Another tab changed the same words at the same time, so both were kept, and this is the copy.";

const isUnsaved = ({ state, saved }: Open) => !saved || !hasSameContent(state, saved);
const newestFirst = (documents: StoredDocument[]) => documents.toSorted((a, b) => b.savedAt - a.savedAt);

export class Workspace implements Editor {
  // Why saving does not work, for as long as it does not.
  problem?: string;
  // What is in web storage and cannot be opened.
  unreadable?: string;
  private open: Open[] = [];
  private current = this.opened(contentWith(""));
  private readonly ownKey = UNSAVED_PREFIX + newId();
  private turns: Promise<unknown> = Promise.resolve();

  constructor(private host: WorkspaceHost) {}

  get state() {
    return this.current.state;
  }

  get id() {
    return this.current.id;
  }

  get hasUnsaved() {
    return this.open.some(isUnsaved);
  }

  dispatch = (change: Transaction | TransactionSpec) =>
    this.apply([change instanceof Transaction ? change : this.state.update(change)]);

  apply(transactions: readonly Transaction[]) {
    for (const transaction of transactions) {
      this.current.versions.note(transaction);
      this.current.state = transaction.state;
    }
    this.host.onChange(transactions);
  }

  // Shows the document that this tab had before a reload, or else the latest.
  start() {
    const blank = this.current;
    return this.inTurn(async () => {
      await this.recover(true);
      const stored = await this.readable();
      const last = stored.find(({ id }) => id === this.host.session().getItem(CURRENT_KEY)) ?? stored[0];
      if (last && this.current === blank && !isUnsaved(blank)) this.show(this.loaded(last));
    });
  }

  create(content = contentWith("")) {
    const open = this.opened(content);
    if (content.text || content.file) open.saved = undefined;
    this.show(open);
  }

  async switchTo(id: string) {
    await this.inTurn(async () => {
      const known = this.open.find((open) => open.id === id);
      const stored = known ? undefined : await this.stored(id);
      if (stored && stored.version !== FORMAT) return notify(this, "That document is from a newer Lacuna.", "error");
      if (known ?? stored) this.show(known ?? this.loaded(stored!));
    });
  }

  // Newest first. Those that could not be stored are among them.
  async list() {
    const stored = (await this.inTurn(() => this.readable())) ?? [];
    const own = this.open.filter((open) => isUnsaved(open) || open.bases.length || open === this.current);
    const listed = own.map((open) => this.storedForm(open, isUnsaved(open) ? Date.now() : open.savedAt));
    const others = stored.filter(({ id }) => !own.some((open) => open.id === id));
    return newestFirst([...listed, ...others]);
  }

  // Of the document on show, oldest first.
  async versions() {
    const { current } = this;
    const read = async () => [...(await this.host.store.versions(current.id)), ...current.versions.unsaved];
    return (await this.inTurn(read)) ?? current.versions.unsaved;
  }

  remove(id: string) {
    return this.inTurn(async () => {
      await this.host.store.remove(id);
      this.host.announce();
      await this.close(id, true);
    });
  }

  save() {
    return this.inTurn(async () => {
      const unsaved = this.open.filter(isUnsaved);
      for (const open of unsaved) await this.write(open);
      if (!unsaved.length) return;
      this.problem = undefined;
      this.host.announce();
      this.host.shared().removeItem(this.ownKey);
      this.host.session().setItem(CURRENT_KEY, this.id);
    });
  }

  // Takes in what other tabs have saved or left. What clashes with this tab's changes waits for its save.
  sync() {
    return this.inTurn(async () => {
      await this.recover(false);
      for (const open of this.open.filter(({ bases }) => bases.length)) {
        const stored = await this.stored(open.id);
        if (stored) this.takeIn(open, stored);
        else if (!this.problem && !isUnsaved(open)) await this.closeDeleted(open);
      }
    });
  }

  // For a page that is closing. Gives whether all is safe.
  leave() {
    const writes = this.open.filter(isUnsaved).map((open) => this.writeOf(open));
    try {
      leave(this.host.shared(), this.ownKey, writes);
      this.host.session().setItem(CURRENT_KEY, this.id);
      this.host.session().setItem(LEFT_KEY, this.ownKey);
      return !writes.length || !this.problem;
    } catch {
      return !writes.length;
    }
  }

  // One thing at a time goes to the store. A failure is a standing warning, and the work stays in the tab.
  private inTurn<T>(work: () => Promise<T>) {
    const turn = this.turns.then(work).catch((error) => void (this.problem = messageOf(error)));
    this.turns = turn.then(() => this.host.onChange([]));
    return turn;
  }

  private async stored(id: string) {
    const found = await this.host.store.get(id);
    return found && upgraded(found);
  }

  // Newest first.
  private async readable() {
    return newestFirst((await this.host.store.all()).map(upgraded).filter(({ version }) => version === FORMAT));
  }

  private opened(content: Content, id = newId()): Open {
    const state = stateOf(content, this.host.extensions);
    const open = { id, state, saved: state, bases: [], savedAt: Date.now(), versions: new VersionKeeper() };
    this.open.push(open);
    return open;
  }

  private loaded({ id, content, revision, savedAt }: StoredDocument) {
    return Object.assign(this.opened(content, id), { bases: [revision], savedAt });
  }

  private show(open: Open) {
    if (open === this.current) return;
    this.host.onLeave();
    this.current = open;
    this.host.onChange();
  }

  private async close(id: string, evenUnsaved: boolean) {
    const [next] = await this.readable();
    this.open = this.open.filter((open) => open.id !== id || (!evenUnsaved && isUnsaved(open)));
    if (this.open.includes(this.current)) return;
    this.show(
      next ? (this.open.find((open) => open.id === next.id) ?? this.loaded(next)) : this.opened(contentWith("")),
    );
  }

  // This tab still has what the user was looking at, and can give it back.
  private async closeDeleted(open: Open) {
    const wasOnShow = open === this.current;
    await this.close(open.id, false);
    if (!wasOnShow || open === this.current) return;
    const content = contentOf(open.state);
    const offer = { label: "Bring it back", action: () => this.create(content) };
    notify(this, `“${titleOf(content.details.name, content.text)}” was deleted in another tab.`, "warning", offer);
  }

  private storedForm({ id, state }: Open, savedAt: number): StoredDocument {
    return { version: FORMAT, id, revision: newId(), savedAt, content: contentOf(state) };
  }

  private writeOf(open: Open): Write {
    const { state, saved, sent, bases } = open;
    const revision = sent && hasSameContent(sent.state, state) ? sent.revision : newId();
    const { file: _, ...base } = contentOf(saved ?? state);
    Object.assign(open, { sent: { state, revision }, bases: [...new Set([...bases, revision])] });
    const document = { ...this.storedForm(open, Date.now()), revision };
    return { document, bases, base: saved && bases.length ? base : undefined, versions: open.versions.unsaved };
  }

  private async write(open: Open) {
    const { state } = open;
    const write = this.writeOf(open);
    const stored = await this.host.store.write(write);
    const { id, savedAt, content } = stored;
    const isCopy = id !== open.id;
    Object.assign(open, {
      id,
      savedAt,
      saved: state,
      bases: open.bases.slice(open.bases.indexOf(write.document.revision)),
    });
    open.versions.unsaved = open.versions.unsaved.filter((version) => !write.versions.includes(version));
    if (!isCopy) return this.takeIn(open, stored);
    const { name } = content.details;
    this.change(open, { effects: [setDetails.of({ name }), setNotice.of({ text: COPIED, tone: "warning" })] });
  }

  // Brings in a revision that this tab has not seen, beside its own unsaved changes.
  private takeIn(open: Open, { version, content: theirs, revision, savedAt }: StoredDocument) {
    if (version !== FORMAT || open.bases.includes(revision) || !open.saved) return;
    const [mine, hasOwn] = [contentOf(open.state), isUnsaved(open)];
    const content = hasOwn ? merged(contentOf(open.saved), mine, theirs) : theirs;
    if (!content) return;
    const change = { ...becoming(open.state, content), annotations: isolateHistory.of("full"), userEvent: "sync" };
    const transactions = isEqual(content, mine) ? [] : [open.state.update(change)];
    const state = transactions[0]?.state ?? open.state;
    if (content.text !== mine.text) open.versions.interrupt();
    Object.assign(open, {
      state,
      saved: hasOwn ? stateOf(theirs) : state,
      sent: undefined,
      bases: [revision],
      savedAt,
    });
    if (open === this.current) this.host.onChange(transactions);
  }

  private change(open: Open, spec: TransactionSpec) {
    if (open === this.current) this.dispatch(spec);
    else open.state = open.state.update(spec).state;
  }

  private async recover(isStart: boolean) {
    const { leftovers, problems } = leftoversIn([this.host.shared(), this.host.session()], this.ownKey);
    try {
      for (const { key, writes, forget } of leftovers) {
        for (const write of writes) {
          const { id } = await this.host.store.write(write);
          // What this tab showed before its reload may have become a copy. Another tab's copy is not for it to follow.
          const session = this.host.session();
          const isOwn = isStart && session.getItem(LEFT_KEY) === key;
          if (isOwn && session.getItem(CURRENT_KEY) === write.document.id) session.setItem(CURRENT_KEY, id);
        }
        forget();
      }
      if (leftovers.length) this.host.announce();
    } catch (error) {
      // They stay in web storage, and open from there.
      const documents = newestFirst(leftovers.flatMap(({ writes }) => writes.map(({ document }) => document)));
      const [latest] = isStart
        ? documents.map(({ content }) => Object.assign(this.opened(content), { bases: [""] }))
        : [];
      if (latest) this.show(latest);
      throw error;
    } finally {
      this.unreadable = problems[0];
    }
  }
}
