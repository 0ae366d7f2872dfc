import assert from "node:assert/strict";
import { test } from "node:test";
import { changeWords, storedWords } from "../src/state/dictionary";

function storeWith(value: string | null) {
  return { getItem: () => value, setItem: (_: string, next: string) => void (value = next) };
}

test("a version 1 dictionary opens, and gains each word once", () => {
  const store = storeWith('{"version": 1, "words": ["morrin"]}');
  changeWords(store, (words) => [...words, "skarn", "morrin"]);
  assert.deepEqual(storedWords(store), ["morrin", "skarn"]);
  assert.deepEqual(storedWords(storeWith(null)), []);
});

test("a newer dictionary is left alone", () => {
  const store = storeWith('{"version": 2}');
  assert.throws(() => changeWords(store, () => ["skarn"]), /newer/);
  assert.equal(store.getItem(), '{"version": 2}');
});
