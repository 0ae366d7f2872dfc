// The words that Proofread accepts. docs/proofreading.md describes how they are stored.
export const DICTIONARY_KEY = "lacuna.dictionary";
const VERSION = 1;

type Store = { getItem(key: string): string | null; setItem(key: string, value: string): void };

export function storedWords(store: Store): string[] {
  const { version, words } = JSON.parse(store.getItem(DICTIONARY_KEY) ?? `{"version": ${VERSION}, "words": []}`);
  if (version !== VERSION) throw new Error("it is from a newer Lacuna");
  return words;
}

// It reads first, so that a newer dictionary is never overwritten and another tab's words stay.
export function changeWords(store: Store, change: (words: string[]) => string[]) {
  const words = [...new Set(change(storedWords(store)))];
  store.setItem(DICTIONARY_KEY, JSON.stringify({ version: VERSION, words }));
}
