// A browser with no page: its storage, and tabs whose server is the test.
import type { Schemas } from "../src/api/types";
import type { StoredDocument } from "../src/state/document";
import type { WebStorage } from "../src/state/leftovers";
import { Runner } from "../src/state/runner";
import { type Store, type Write, settled } from "../src/state/store";
import { type Version, withVersions } from "../src/state/versions";
import { Workspace } from "../src/state/workspace";
import { FILL, FIX, REWRITE } from "./support";

export class MemoryStorage implements WebStorage {
  items = new Map<string, string>();
  get length() {
    return this.items.size;
  }
  key = (index: number) => [...this.items.keys()][index] ?? null;
  getItem = (key: string) => this.items.get(key) ?? null;
  setItem = (key: string, value: string) => void this.items.set(key, value);
  removeItem = (key: string) => void this.items.delete(key);
}

export class MemoryStore implements Store {
  documents = new Map<string, StoredDocument>();
  kept = new Map<string, Version[]>();
  isFull = false;

  all = async () => [...this.documents.values()];
  get = async (id: string) => this.documents.get(id);
  versions = async (id: string) => this.kept.get(id) ?? [];
  remove = async (id: string) => void [this.documents.delete(id), this.kept.delete(id)];
  write = async (given: Write) => {
    if (this.isFull) throw new Error("There is no room.");
    const write: Write = JSON.parse(JSON.stringify(given));
    const document = settled(write, this.documents.get(write.document.id));
    this.documents.set(document.id, document);
    this.kept.set(document.id, withVersions(this.kept.get(document.id) ?? [], write.versions));
    return document;
  };
}

type Call = { request: Record<string, any>; reply(edits: Schemas["Edit"][]): void; fail(error: Error): void };

export class Tab {
  // The request that is waiting for its answer.
  call?: Call;
  readonly workspace: Workspace;
  readonly runner: Runner;

  constructor(
    readonly browser: Browser,
    readonly session = new MemoryStorage(),
  ) {
    this.workspace = new Workspace({
      store: browser.store,
      shared: () => browser.shared,
      session: () => session,
      extensions: [],
      announce() {},
      onLeave: () => this.runner.stop(),
      onChange() {},
    });
    this.runner = new Runner(this.workspace, [FILL, FIX, REWRITE], {
      streamJob: (_job, request) =>
        new Promise((resolve, fail) => {
          const stats = { steps: 1, tokens: 1, seconds: 1 };
          this.call = { request, fail, reply: (edits) => resolve({ text: "", edits, stats }) };
        }),
      wordDiffs: async (pairs) => pairs.map(() => []),
      settings: () => ({ seed: 0 }),
      reveal: () => [],
    });
  }

  get text() {
    return this.workspace.state.sliceDoc();
  }

  type(insert: string, from = this.text.length, to = from) {
    this.workspace.dispatch({ changes: { from, to, insert }, userEvent: "input.type" });
  }

  reload() {
    this.workspace.leave();
    return this.browser.open(this.session);
  }
}

export class Browser {
  store = new MemoryStore();
  shared = new MemoryStorage();

  async open(session?: MemoryStorage) {
    const tab = new Tab(this, session);
    await tab.workspace.start();
    return tab;
  }

  get texts() {
    return [...this.store.documents.values()].map(({ content }) => content.text).sort();
  }
}
