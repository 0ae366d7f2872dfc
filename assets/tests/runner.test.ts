import assert from "node:assert/strict";
import { test } from "node:test";
import { StateEffect } from "@codemirror/state";
import type { Schemas } from "../src/api/types";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { overlay, proposalsOf } from "../src/state/overlay";
import { accept } from "../src/state/review";
import { Runner } from "../src/state/runner";
import { FILL, FIX, TestEditor, asSent, noise } from "./support";

const TWO_GAPS = "🦊 [[gap]] and [[gap]].";
const [FIRST, SECOND] = [
  { start: 2, end: 9 },
  { start: 14, end: 21 },
];
const edit = (range: Schemas["Range"], text: string) => ({ ...range, text, score: 1, alternatives: [] });

// A runner whose server sends what the test tells it to.
function setUp(text: string) {
  const editor = new TestEditor(text);
  const messages: string[] = [];
  const calls: {
    request: unknown;
    signal: AbortSignal;
    frame(...gaps: Schemas["GapState"][]): void;
    reply(edits: Schemas["Edit"][], suggestions?: Schemas["Suggestion"][]): void;
    fail(error: Error): void;
  }[] = [];
  const runner = new Runner(editor, FILL, {
    streamJob: (_job, request, signal, onFrame) =>
      new Promise((resolve, fail) =>
        calls.push({
          request: asSent(request),
          signal,
          frame: (...gaps) => onFrame({ step: 1, phase: "denoise", gaps, seconds: 0, tokens: 0 }),
          reply: (edits, suggestions) =>
            resolve({ text, edits, suggestions, stats: { steps: 2, tokens: 1, seconds: 1 } }),
          fail,
        }),
      ),
    wordDiffs: async (pairs) => pairs.map(() => []),
    settings: () => ({ seed: 5 }),
    scrollTo: (position) => StateEffect.define<number>().of(position),
    notify: (message) => messages.push(message),
    onChange() {},
  });
  const server = () => calls.at(-1) ?? assert.fail("no request was sent");
  async function fillBoth() {
    const done = runner.start(FILL);
    server().reply([edit(FIRST, "one"), edit(SECOND, "two")]);
    await done;
  }
  return { editor, runner, messages, server, fillBoth };
}

test("a fill follows typing before it, and is dropped by typing inside it", async () => {
  const { editor, runner, messages, server } = setUp(TWO_GAPS);
  const done = runner.start(FILL);
  editor.dispatch({
    changes: [
      { from: 0, insert: "A " },
      { from: 17, insert: "!" },
    ],
  });
  server().frame({ ...FIRST, pieces: [noise("o")] }, { ...SECOND, pieces: [noise("t")] });
  assert.deepEqual(editor.state.field(overlay).frame, [{ from: 5, to: 12, pieces: [noise("o")] }]);
  server().reply([edit(FIRST, "one"), edit(SECOND, "two")]);
  await done;
  assert.equal(messages.at(-1), "1 edit to review. 1 edit dropped, as you typed there. Done in 2 steps.");
  accept(editor);
  assert.equal(editor.text, "A 🦊 one and [[!gap]].");
});

test("a run stops when all its gaps have been edited", () => {
  const { editor, runner, messages, server } = setUp("🦊 [[gap]]");
  runner.start(FILL);
  editor.dispatch({ changes: { from: 3, to: 10 } });
  server().frame({ ...FIRST, pieces: [noise("o")] });
  assert.ok(server().signal.aborted && !runner.running);
  assert.equal(messages.at(-1), "Stopped, because the gaps were edited.");
});

for (const ending of ["stopped", "failed"]) {
  test(`a run that has ${ending} leaves the text, no frame and no proposal`, async () => {
    const { editor, runner, messages, server } = setUp(TWO_GAPS);
    const done = runner.start(FILL);
    server().frame({ ...FIRST, pieces: [noise("o")] });
    if (ending === "stopped") runner.stop();
    else server().fail(new Error("It failed."));
    server().reply([edit(FIRST, "too late")]);
    await done;
    const { frame, proposals } = editor.state.field(overlay);
    assert.deepEqual([editor.text, frame, proposals, runner.running], [TWO_GAPS, [], [], false]);
    assert.match(messages.at(-1) ?? "", new RegExp(ending, "i"));
  });
}

test("retrying one edit takes the next seed, and keeps the other as context", async () => {
  const { editor, runner, server, fillBoth } = setUp(TWO_GAPS);
  await fillBoth();
  const done = runner.retry(proposalsOf(editor.state)[0]?.id ?? NaN);
  assert.deepEqual(server().request, { text: TWO_GAPS, seed: 6, gaps: [FIRST, { ...SECOND, pieces: ["two"] }] });
  server().reply([edit(FIRST, "three"), edit(SECOND, "two")]);
  await done;
  assert.equal(proposalsOf(editor.state).length, 2);
  accept(editor);
  assert.equal(editor.text, "🦊 three and two.");
});

test("a replayed gap stands over the text that was accepted in its place, even where it was empty", async () => {
  const { editor, runner, server } = setUp("ab");
  const done = runner.start(FIX);
  server().frame({ start: 1, end: 1, pieces: [noise("x")] });
  server().reply([edit({ start: 1, end: 1 }, "new")]);
  await done;
  accept(editor);
  runner.replay(0);
  const covered = editor.state.field(overlay).frame.map(({ from, to }) => editor.text.slice(from, to));
  assert.deepEqual(covered, ["new"]);
});

test("a mask that comes back unchanged is lifted", async () => {
  const { editor, runner, server } = setUp("one two");
  editor.select({ from: 0, to: 3 });
  toggleMask(editor);
  const done = runner.start(FILL);
  assert.equal(gapsOf(editor.state).length, 1);
  server().reply([]);
  await done;
  assert.deepEqual(gapsOf(editor.state), []);
});

test("suggestions without an edit wait to be asked for, and are then one proposal's alternatives", async () => {
  const { editor, runner, server } = setUp(TWO_GAPS);
  const done = runner.start(FIX);
  server().reply([], [edit(FIRST, "one"), edit(SECOND, "two")]);
  await done;
  const texts = () => proposalsOf(editor.state).map(({ candidates }) => candidates.map(({ text }) => text));
  assert.deepEqual(texts(), []);
  runner.offerWeakProposals();
  assert.deepEqual([texts(), runner.weakProposals], [[["one", "two"]], []]);
});

test("proposals are plain data", async () => {
  const { editor, fillBoth } = setUp(TWO_GAPS);
  await fillBoth();
  assert.equal(proposalsOf(editor.state).length, 2);
  assert.deepEqual(asSent(proposalsOf(editor.state)), proposalsOf(editor.state));
});
