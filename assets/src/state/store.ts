// Where documents are kept, and the rule that no save overwrites what its tab has not seen.
import { type DBSchema, openDB } from "idb";
import { FORMAT, type StoredDocument, titleOf, upgraded } from "./document";
import { newId } from "./editor";
import { type Base, isEqual, merged } from "./merge";
import { type Version, withVersions } from "./versions";

// `bases` are the revisions that the document was made from, and so may replace. `base` is what the first one held.
export type Write = { document: StoredDocument; bases: string[]; base?: Base; versions: Version[] };

const REMEMBERED_REVISIONS = 50;

export interface Store {
  all(): Promise<StoredDocument[]>;
  get(id: string): Promise<StoredDocument | undefined>;
  versions(id: string): Promise<Version[]>;
  // Stores what `settled` gives, in one transaction.
  write(write: Write): Promise<StoredDocument>;
  remove(id: string): Promise<void>;
}

// What two tabs have changed at once is merged. If they changed the same words, the later save becomes a copy.
export function settled({ document, bases, base }: Write, found?: StoredDocument): StoredDocument {
  if (!found) return document;
  const stored = upgraded(found);
  const { text, details } = document.content;
  const earlier = [stored.revision, ...(stored.includes ?? [])].slice(0, REMEMBERED_REVISIONS);
  // A closing tab saves more than once, and another tab may have gone on from the first of those saves.
  if (earlier.includes(document.revision)) return stored;
  if (stored.content.text === text && isEqual(stored.content, document.content)) return stored;
  if (bases.includes(stored.revision)) return { ...document, includes: earlier };
  const content = base && stored.version === FORMAT && merged(base, document.content, stored.content);
  if (content) return { ...document, content, revision: newId(), includes: [document.revision, ...earlier] };
  const name = `Copy of ${titleOf(details.name, text)}`;
  return { ...document, id: document.revision, content: { ...document.content, details: { ...details, name } } };
}

interface Schema extends DBSchema {
  documents: { key: string; value: StoredDocument };
  versions: { key: string; value: Version[] };
}

export function browserStore(): Store {
  const open = () =>
    openDB<Schema>("lacuna", 1, {
      upgrade(database) {
        database.createObjectStore("documents", { keyPath: "id" });
        database.createObjectStore("versions");
      },
    });

  // A connection lasts for one transaction, so a later release's upgrade never waits for this tab.
  async function begin<Mode extends "readonly" | "readwrite">(mode: Mode) {
    const database = await open();
    const transaction = database.transaction(["documents", "versions"], mode);
    database.close();
    // A request that fails says so itself.
    transaction.done.catch(() => {});
    const [documents, versions] = [transaction.objectStore("documents"), transaction.objectStore("versions")];
    return { documents, versions, done: transaction.done };
  }

  return {
    all: async () => (await begin("readonly")).documents.getAll(),
    get: async (id) => (await begin("readonly")).documents.get(id),
    versions: async (id) => (await (await begin("readonly")).versions.get(id)) ?? [],
    async write(write) {
      const { documents, versions, done } = await begin("readwrite");
      const document = settled(write, await documents.get(write.document.id));
      await documents.put(document);
      if (write.versions.length)
        await versions.put(withVersions((await versions.get(document.id)) ?? [], write.versions), document.id);
      await done;
      return document;
    },
    async remove(id) {
      const { documents, versions, done } = await begin("readwrite");
      await Promise.all([documents.delete(id), versions.delete(id), done]);
    },
  };
}
