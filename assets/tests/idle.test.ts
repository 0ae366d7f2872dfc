import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { IDLE_MILLISECONDS, IdleReader } from "../src/state/idle";
import { setOverlay, trackOf } from "../src/state/overlay";
import { RunRecord } from "../src/state/record";
import { FILL, TestEditor, allTurns } from "./support";

function setUp({ mock: { timers } }: TestContext, text = "We had [[gap]].") {
  timers.enable({ apis: ["setTimeout"] });
  const editor = new TestEditor(text);
  const server = { isReady: true, signals: [] as AbortSignal[], answer: async () => {} };
  const reader = new IdleReader(editor, {
    request: () => (server.isReady ? { text: editor.text } : undefined),
    read: (_, signal) => (server.signals.push(signal), server.answer()),
  });
  const pause = (milliseconds = IDLE_MILLISECONDS) => (reader.update(), timers.tick(milliseconds));
  return { editor, server, reader, pause };
}

test("the text is read once, after a whole pause", (context) => {
  const { server, pause } = setUp(context);
  for (let times = 0; times < 3; times++) pause(IDLE_MILLISECONDS - 1);
  assert.equal(server.signals.length, 0);
  pause();
  pause();
  assert.equal(server.signals.length, 1);
});

test("nothing is read without a gap, or before the models are ready", (context) => {
  const { editor, server, pause } = setUp(context, "We had ");
  pause();
  editor.dispatch({ changes: { from: 7, insert: "[[gap]]" } });
  server.isReady = false;
  pause();
  assert.equal(server.signals.length, 0);
  server.isReady = true;
  pause();
  assert.equal(server.signals.length, 1);
});

test("a new request, or a stop, ends the reading before it", (context) => {
  const { editor, server, reader, pause } = setUp(context);
  pause();
  editor.dispatch({ changes: { from: 0, insert: "So " } });
  pause();
  reader.stop();
  pause();
  assert.deepEqual(
    server.signals.map(({ aborted }) => aborted),
    [true, true, false],
  );
});

test("a run lets a reading go on, starts none, and is followed by a new one", (context) => {
  const { editor, server, pause } = setUp(context);
  pause();
  const run = { id: "", job: "fill", settings: { seed: 0 } };
  editor.dispatch({
    effects: setOverlay.of({ running: trackOf(run, new RunRecord(FILL, editor.text, run.settings)) }),
  });
  pause();
  assert.deepEqual(
    server.signals.map(({ aborted }) => aborted),
    [false],
  );
  editor.dispatch({ effects: setOverlay.of({ running: undefined }) });
  pause();
  assert.equal(server.signals.length, 2);
});

test("a reading that fails is neither reported nor repeated", async (context) => {
  const { server, pause } = setUp(context);
  server.answer = () => Promise.reject(new Error("It failed."));
  pause();
  await allTurns();
  pause();
  assert.equal(server.signals.length, 1);
});
