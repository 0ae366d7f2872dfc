import assert from "node:assert/strict";
import { test } from "node:test";
import type { Piece } from "../src/api/types";
import { textOf } from "../src/state/pieces";
import { RunRecord } from "../src/state/record";
import { settingsFrom } from "../src/state/settings";
import { FILL, FIX, asSent, noise, settled } from "./support";

const TEXT = "🦊 one two";
const [ONE, TWO] = [
  { from: 3, to: 6 },
  { from: 7, to: 10 },
];
const first = (...pieces: Piece[]) => [{ start: 2, end: 5, pieces }];
const second = (...pieces: Piece[]) => [{ start: 6, end: 9, pieces }];

test("a request has only its job's fields, and counts code points", () => {
  const settings = settingsFrom({ seed: "3", strength: "0.5" }, { words: " a, ,b  c", traceback: "line 1" });
  const sent = (job = FILL) => asSent(new RunRecord(job, TEXT, settings, [{ ...ONE, shape: "word" }], TWO).request);
  const gaps = [{ start: 2, end: 5, shape: "word" }];
  assert.deepEqual(sent(FILL), { text: TEXT, seed: 3, words: ["a", "b c"], gaps });
  assert.deepEqual(sent(FIX), { text: TEXT, seed: 3, traceback: "line 1", selection: { start: 6, end: 9 } });
});

test("a temperature is a number, nothing, or the user's words for the server to refuse", () => {
  const sent = [" 0.5 ", "0", " ", undefined, "warm"].map((temperature) => settingsFrom({ temperature }).temperature);
  assert.deepEqual(sent, [0.5, 0, undefined, undefined, "warm"]);
});

test("a finished gap stays on show while the next is worked on, and an unfinished one does not", () => {
  const record = new RunRecord(FILL, TEXT, { seed: 0 }, [ONE, TWO]);
  record.add({ step: 1, phase: "denoise", gaps: second(noise("guess")) });
  record.add({ step: 2, phase: "denoise", gaps: first(noise("a")) });
  record.add({ step: 2, phase: "done", gaps: first(settled("A")) });
  record.add({ step: 3, phase: "denoise", gaps: second(noise("b")) });
  const shown = record.frames.map((_, index) => record.gapsAt(index).map((gap) => `${gap.from} ${textOf(gap.pieces)}`));
  assert.deepEqual(shown, [["7 guess"], ["3 a"], ["3 A"], ["3 A", "7 b"]]);
});

test("going on from a draft that the run later threw away keeps what was settled in that draft", () => {
  const record = new RunRecord(FILL, TEXT, { seed: 0 }, [ONE]);
  record.add({ step: 1, phase: "denoise", gaps: first(settled("a"), noise(" x")) });
  record.add({ step: 2, phase: "denoise", gaps: first(settled("a"), settled(" b")) });
  record.add({ step: 2, phase: "context", gaps: first(noise("")) });
  record.add({ step: 4, phase: "done", gaps: first(settled("c"), settled(" d"), settled(" e")) });
  assert.deepEqual(record.gapsFrom(0)[0]?.template, ["a", null]);
});

test("going on from a frame keeps what was settled, the later blocks' lengths, and the gaps not yet begun", () => {
  const record = new RunRecord(FILL, TEXT, { seed: 0 }, [ONE, { ...TWO, shape: "word" }]);
  const block = [settled("a"), settled(" b")];
  record.add({ step: 1, phase: "denoise", gaps: first(settled("a"), noise(" x")) });
  record.add({ step: 2, phase: "denoise", gaps: first(...block) });
  record.add({ step: 2, phase: "context", gaps: first(...block, noise(""), noise("")) });
  record.add({ step: 4, phase: "done", gaps: first(...block, settled("\n"), settled("c")) });
  assert.deepEqual(asSent(new RunRecord(FILL, TEXT, { seed: 1 }, record.gapsFrom(0)).request.gaps), [
    { start: 2, end: 5, pieces: ["a", null, "\n", null] },
    { start: 6, end: 9, shape: "word" },
  ]);
});
