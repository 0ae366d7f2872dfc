// Writing that is in web storage and not yet among the documents: a version 1 draft, and the last
// moments of a tab that has closed, since only web storage can be written while a page unloads.
import { FORMAT, contentOfDraft, upgraded, upgradedContent } from "./document";
import { newId } from "./editor";
import type { Write } from "./store";
import { messageOf } from "./wording";

export type WebStorage = {
  readonly length: number;
  key(index: number): string | null;
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
};
export type Leftover = { key: string; writes: Write[]; forget(): void };

export const UNSAVED_PREFIX = "lacuna.unsaved.";
const DRAFT_KEY = "lacuna.draft";

function writesIn(key: string, stored: string): Write[] {
  const value = JSON.parse(stored);
  if (key !== DRAFT_KEY) {
    if (value.version > FORMAT) throw new Error("it is from a newer Lacuna");
    return value.writes.map((write: Write) => ({
      ...write,
      document: upgraded(write.document),
      base: write.base && upgradedContent(write.base),
    }));
  }
  const content = contentOfDraft(value);
  // Under one id, the same draft from two tabs is one document, and another draft is a copy.
  const document = { version: FORMAT, id: "draft", revision: newId(), savedAt: Date.now(), content };
  return content.text || content.file ? [{ document, bases: [], versions: [] }] : [];
}

// What cannot be read is left where it is, and named in `problems`.
export function leftoversIn(storages: WebStorage[], ownKey: string) {
  const [leftovers, problems]: [Leftover[], string[]] = [[], []];
  for (const storage of storages) {
    for (const key of Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "")) {
      const stored = (key === DRAFT_KEY || key.startsWith(UNSAVED_PREFIX)) && key !== ownKey && storage.getItem(key);
      if (!stored) continue;
      try {
        const forget = () => storage.getItem(key) === stored && storage.removeItem(key);
        leftovers.push({ key, writes: writesIn(key, stored), forget });
      } catch (error) {
        problems.push(`A stored draft cannot be opened (${messageOf(error)}) and is left alone.`);
      }
    }
  }
  return { leftovers, problems };
}

export const leave = (storage: WebStorage, key: string, writes: Write[]) =>
  writes.length ? storage.setItem(key, JSON.stringify({ version: FORMAT, writes })) : storage.removeItem(key);
