import assert from "node:assert/strict";
import { test } from "node:test";
import { isolateHistory, moveLineDown, moveLineUp, undo } from "@codemirror/commands";
import type { Schemas } from "../src/api/types";
import { changeDetails, details } from "../src/state/details";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { isRunning, overlay } from "../src/state/overlay";
import { chosenOf } from "../src/state/proposals";
import { accept, nextAlternative, proposalsOf, reject } from "../src/state/review";
import { Runner } from "../src/state/runner";
import type { Settings } from "../src/state/settings";
import { nextStep, statusText } from "../src/state/status";
import { UNREACHABLE } from "../src/state/wording";
import { FILL, FIX, REWRITE, Random, TestEditor, allTurns, asSent, noise, settled } from "./support";

const TWO_GAPS = "🦊 [[gap]] and [[gap]].";
const [FIRST, SECOND] = [
  { start: 2, end: 9 },
  { start: 14, end: 21 },
];
const edit = (range: Schemas["Range"], text: string) => ({ ...range, text, score: 1, alternatives: [] });

// A runner whose server sends what the test tells it to.
function setUp(text: string) {
  const editor = new TestEditor(text);
  const settings: Settings = { seed: 5 };
  const calls: {
    job: string;
    request: Record<string, unknown>;
    signal: AbortSignal;
    frame(...gaps: Schemas["GapState"][]): void;
    reply(edits: Schemas["Edit"][], suggestions?: Schemas["Suggestion"][]): void;
    fail(error: Error): void;
  }[] = [];
  const runner = new Runner(editor, [FILL, FIX, REWRITE], {
    streamJob: (job, request, signal, onFrame) =>
      new Promise((resolve, fail) =>
        calls.push({
          job,
          request: asSent(request) as Record<string, unknown>,
          signal,
          frame: (...gaps) => onFrame({ step: 1, phase: "denoise", gaps, seconds: 0, tokens: 0 }),
          reply: (edits, suggestions) =>
            resolve({ text, edits, suggestions, stats: { steps: 2, tokens: 1, seconds: 1 } }),
          fail,
        }),
      ),
    wordDiffs: async (pairs) => pairs.map(() => []),
    settings: () => ({ ...settings }),
    reveal: () => [],
  });
  const server = () => calls.at(-1) ?? assert.fail("no request was sent");
  async function fillBoth() {
    const done = runner.start("fill");
    server().reply([edit(FIRST, "one"), edit(SECOND, "two")]);
    await done;
  }
  async function answer(started: Promise<unknown>, ...edits: Schemas["Edit"][]) {
    server().reply(edits);
    await started;
  }
  const waiting = () => proposalsOf(editor.state).map((proposal) => chosenOf(proposal).text);
  const first = () => proposalsOf(editor.state)[0] ?? assert.fail("no edit is waiting");
  return { editor, runner, settings, calls, server, fillBoth, answer, waiting, first };
}

test("a fill follows typing before it, and is dropped by typing inside it", async () => {
  const { editor, runner, server } = setUp(TWO_GAPS);
  const done = runner.start("fill");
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
  assert.equal(statusText(editor.state), "1 edit to review. 1 edit dropped, because you typed there.");
  accept(editor);
  assert.equal(editor.text, "A 🦊 one and [[!gap]].");
});

test("a run stops when all its gaps have been edited", () => {
  const { editor, runner, server } = setUp("🦊 [[gap]]");
  runner.start("fill");
  editor.dispatch({ changes: { from: 3, to: 10 } });
  server().frame({ ...FIRST, pieces: [noise("o")] });
  assert.ok(server().signal.aborted && !isRunning(editor.state));
  assert.equal(statusText(editor.state), "Stopped, because you changed the text that was being written.");
});

for (const ending of ["stopped", "failed"]) {
  test(`a run that has ${ending} leaves the text, no frame and no proposal`, async () => {
    const { editor, runner, server } = setUp(TWO_GAPS);
    const done = runner.start("fill");
    server().frame({ ...FIRST, pieces: [noise("o")] });
    if (ending === "stopped") runner.stop();
    else server().fail(new Error("It failed."));
    server().reply([edit(FIRST, "too late")]);
    await done;
    const [{ frame }, proposals] = [editor.state.field(overlay), proposalsOf(editor.state)];
    assert.deepEqual([editor.text, frame, proposals, isRunning(editor.state)], [TWO_GAPS, [], [], false]);
    assert.match(statusText(editor.state), new RegExp(ending, "i"));
  });
}

test("retrying one edit takes the next seed, and keeps the other as context", async () => {
  const { editor, runner, server, fillBoth } = setUp(TWO_GAPS);
  await fillBoth();
  const done = runner.retry(proposalsOf(editor.state)[0]?.id ?? "");
  assert.deepEqual(server().request, { text: TWO_GAPS, seed: 6, gaps: [FIRST, { ...SECOND, pieces: ["two"] }] });
  server().reply([edit(FIRST, "three"), edit(SECOND, "two")]);
  await done;
  assert.equal(proposalsOf(editor.state).length, 2);
  accept(editor);
  assert.equal(editor.text, "🦊 three and two.");
});

test("a replayed gap stands over the text that was accepted in its place, even where it was empty", async () => {
  const { editor, runner, server } = setUp("ab");
  const done = runner.start("fix");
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
  const done = runner.start("fill");
  assert.equal(gapsOf(editor.state).length, 1);
  server().reply([]);
  await done;
  assert.deepEqual(gapsOf(editor.state), []);
});

test("suggestions without an edit are one proposal's alternatives, and say what they are", async () => {
  const { editor, runner, server } = setUp(TWO_GAPS);
  const done = runner.start("fix");
  server().reply([], [edit(FIRST, "one"), edit(SECOND, "two")]);
  await done;
  const texts = () => proposalsOf(editor.state).map(({ candidates }) => candidates.map(({ text }) => text));
  assert.deepEqual([texts(), editor.text], [[["one", "two"]], TWO_GAPS]);
  assert.match(statusText(editor.state), /^1 suggestion to review/);
});

test("a run that is refused, stopped or empty leaves every waiting edit", async () => {
  const { editor, runner, server, fillBoth, waiting, first } = setUp(TWO_GAPS);
  await fillBoth();
  const pin = () => runner.pin({ ...chosenOf(first()), pieces: [settled("o"), settled("ne")] }, 0, "a", first().id);
  const starts = [() => runner.start("fill"), () => runner.start("fix"), () => runner.retry(first().id), pin];
  const endings = [() => server().fail(new Error("No.")), () => runner.stop(), () => server().reply([])];
  for (const start of [...starts, () => runner.retryAll()]) {
    for (const end of endings) {
      const done = start();
      assert.ok(isRunning(editor.state));
      server().frame({ ...FIRST, pieces: [noise("o")] });
      for (end(); await allTurns(), isRunning(editor.state);) end();
      server().reply([edit(FIRST, "too late")]);
      await done;
      assert.deepEqual(waiting(), ["one", "two"]);
      assert.match(statusText(editor.state), /^2 edits to review/);
    }
  }
});

test("a result replaces its job's edits in its own part of the text, and undo brings them back", async () => {
  const { editor, runner, answer, waiting } = setUp("one two. three four.");
  const rewrite = (from: number, to: number, start: number, text: string) => {
    editor.select({ from, to });
    return answer(runner.start("rewrite"), edit({ start, end: start + 3 }, text));
  };
  await rewrite(0, 8, 0, "a");
  await rewrite(9, 20, 9, "b");
  await rewrite(0, 8, 4, "c");
  assert.deepEqual(waiting(), ["b", "c"]);
  undo(editor);
  assert.deepEqual(waiting(), ["a", "b"]);
});

test("Fill leaves a gap whose edit is waiting, and gives its words to the other", async () => {
  const { editor, runner, settings, server, answer, waiting } = setUp("🦊 [[gap]] and ");
  await answer(runner.start("fill"), edit(FIRST, "one"));
  editor.dispatch({ changes: { from: 15, insert: "[[gap]]" } });
  settings.words = ["two"];
  await answer(runner.start("fill"), edit(FIRST, "one"), edit(SECOND, "two"));
  assert.deepEqual(server().request.gaps, [
    { ...FIRST, pieces: ["one"] },
    { ...SECOND, words: ["two"] },
  ]);
  assert.deepEqual([server().request.words, waiting()], [undefined, ["one", "two"]]);
});

test("a retry has the job, the options and the selection of its run, wherever the cursor has gone", async () => {
  const { editor, runner, settings, server, answer, waiting, first } = setUp("One. Two words. Three.");
  editor.select({ from: 5, to: 15 });
  settings.instruction = "shorter";
  await answer(runner.start("rewrite"), edit({ start: 5, end: 8 }, "a"), edit({ start: 9, end: 14 }, "b"));
  settings.instruction = undefined;
  editor.dispatch({ changes: { from: 0, insert: "0 " }, selection: { anchor: 0 } });
  const asked = { text: editor.text, instruction: "shorter" };
  await answer(runner.retry(first().id), edit({ start: 7, end: 10 }, "c"));
  assert.deepEqual(server().request, { ...asked, seed: 6, selection: { start: 7, end: 10 } });
  assert.deepEqual([server().job, waiting()], ["rewrite", ["b", "c"]]);
  await answer(runner.retryAll(), edit({ start: 7, end: 8 }, "d"));
  assert.deepEqual(server().request, { ...asked, seed: 7, selection: { start: 7, end: 17 } });
  assert.deepEqual(waiting(), ["d"]);
});

test("the edit of a job with one result is not retried as a fill", async () => {
  const { editor, runner, calls, answer, waiting, first } = setUp("recieved");
  await answer(runner.start("fix"), edit({ start: 0, end: 8 }, "received"));
  await runner.retry(first().id);
  await runner.retryAll();
  assert.deepEqual([calls.length, waiting()], [1, ["received"]]);
  assert.match(statusText(editor.state), /same result each time/);
});

test("resuming keeps the run's words", async () => {
  const { runner, settings, server, answer } = setUp("🦊 [[gap]]");
  settings.words = ["tea"];
  const done = runner.start("fill");
  server().frame({ ...FIRST, pieces: [settled("a"), noise("b")] });
  await answer(done, edit(FIRST, "a tea"));
  settings.words = undefined;
  runner.resumeFrom(0);
  assert.deepEqual([server().request.words, server().request.gaps], [["tea"], [{ ...FIRST, pieces: ["a", null] }]]);
});

test("a run is neither drawn over a text that has replaced its own, nor resumed there", async () => {
  const { editor, runner, server, answer } = setUp(TWO_GAPS);
  const done = runner.start("fill");
  server().frame({ ...FIRST, pieces: [noise("o")] });
  await answer(done, edit(FIRST, "one"), edit(SECOND, "two"));
  assert.equal(runner.resumable(0).length, 2);
  editor.dispatch({ changes: { from: 0, to: editor.text.length, insert: "Another text." } });
  runner.replay(0);
  assert.deepEqual(editor.state.field(overlay).frame, []);
  assert.match(`${runner.resumable(0)}`, /text has changed/);
});

for (const rest of [[], [settled(" tea")]]) {
  test(`a pin before ${rest.length} tokens keeps its probability and a timeline, and can be pinned back`, async () => {
    const { editor, runner, server, answer, waiting, first } = setUp("🦊 [[gap]]");
    const tail = rest[0]?.text ?? "";
    const done = runner.start("fill");
    server().frame({ ...FIRST, pieces: [{ ...settled("hot"), runners_up: [{ text: "odd", p: 0.004 }] }, ...rest] });
    await answer(done, edit(FIRST, `hot${tail}`));
    async function pin(text: string) {
      const done = runner.pin(chosenOf(first()), 0, text, first().id);
      if (tail) server().frame({ ...FIRST, pieces: [{ text, state: "settled", p: 1 }, ...rest] });
      await answer(done, edit(FIRST, text + tail));
    }
    await pin("odd");
    const { score, pieces } = chosenOf(first());
    assert.deepEqual([waiting(), score, pieces[0]?.runners_up], [[`odd${tail}`], 0.004, [{ text: "hot", p: 0.9 }]]);
    assert.ok(editor.state.field(overlay).latest?.record.frames.length);
    await pin("hot");
    assert.deepEqual([waiting(), chosenOf(first()).score], [[`hot${tail}`], 0.9]);
    nextAlternative(editor, first().id);
    assert.deepEqual(waiting(), [`odd${tail}`]);
  });
}

test("a retry passes over every text that has been shown, and grows bolder until it gives up", async () => {
  const { editor, runner, calls, server, answer, waiting, first } = setUp("🦊 [[gap]]");
  const offer = (text: string, ...others: string[]) => ({
    ...edit(FIRST, text),
    alternatives: others.map((text) => ({ text, score: 0.5 })),
  });
  await answer(runner.start("fill"), offer("one", "two"));
  for (let times = 0; times < 2; times++) nextAlternative(editor, first().id);
  await answer(runner.retryAll(), offer("one", "two", "three"));
  assert.deepEqual(waiting(), ["three"]);
  const done = runner.retry(first().id);
  for (; isRunning(editor.state); await allTurns()) server().reply([offer("two", "three", "one")]);
  await done;
  assert.deepEqual(
    calls.slice(2).map(({ request }) => [request.seed, request.temperature]),
    [
      [7, undefined],
      [8, 1],
      [9, 1.4],
    ],
  );
  assert.match(statusText(editor.state), /^1 edit to review. Nothing new came of 3 tries/);
  await answer(runner.retryAll(), offer("one", "four"));
  assert.deepEqual([waiting(), server().request.seed], [["four"], 10]);
});

test("a run that lost its server is retried as it was, where its gap is now", async () => {
  const { editor, runner, server, answer, waiting } = setUp("🦊 [[gap]]");
  const done = runner.start("fill");
  editor.dispatch({ changes: { from: 0, insert: "A " } });
  server().fail(new Error(UNREACHABLE));
  await done;
  await answer(runner.retryAll(), edit({ start: 4, end: 11 }, "one"));
  assert.deepEqual(
    [server().request, waiting()],
    [{ text: editor.text, seed: 5, gaps: [{ start: 4, end: 11 }] }, ["one"]],
  );
});

test("resuming, even twice, raises no score, and the kept tokens keep their probabilities", async () => {
  const { runner, server, answer, first } = setUp("🦊 [[gap]]");
  let done = runner.start("fill");
  for (const [text, score] of [
    [" b", 0.26],
    [" c", 1],
    [" d", 1],
  ] as const) {
    const start = score < 1 ? settled("a") : { text: "a", state: "settled" as const, p: 1 };
    server().frame({ ...FIRST, pieces: [start, noise("")] });
    server().frame({ ...FIRST, pieces: [start, settled(text)] });
    await answer(done, { ...edit(FIRST, `a${text}`), score });
    assert.deepEqual([chosenOf(first()).score, chosenOf(first()).pieces[0]], [0.26, settled("a")]);
    done = runner.resumeFrom(0);
  }
});

test("a retry offers no suggestion twice, and stops at a new one", async () => {
  const { editor, runner, calls, server, waiting } = setUp("🦊 was here.");
  for (const [start, texts] of [
    [() => runner.start("rewrite"), ["one"]],
    [() => runner.retryAll(), ["one", "two"]],
  ] as const) {
    start();
    for (const text of texts) await (server().reply([], [edit(FIRST, text)]), allTurns());
  }
  assert.deepEqual([waiting(), calls.length, isRunning(editor.state)], [["two"], 3, false]);
});

test("a further instruction changes the draft without the edits that were rejected, and Retry repeats that", async () => {
  const { editor, runner, settings, server, answer, waiting, first } = setUp("a b c d");
  settings.instruction = "Shout";
  editor.select({ from: 0, to: 5 });
  await answer(runner.start("rewrite"), edit({ start: 0, end: 1 }, "A"), edit({ start: 4, end: 5 }, "C"));
  reject(editor, first().id);
  await answer(runner.refine("Louder", true), edit({ start: 2, end: 5 }, "B C!"));
  const asked = {
    text: "a b c d",
    earlier: ["Shout"],
    instruction: "Louder",
    draft: "a b C",
    selection: { start: 0, end: 5 },
  };
  assert.deepEqual([server().request, waiting()], [{ ...asked, seed: 5 }, ["B C!"]]);
  await answer(runner.retry(first().id), edit({ start: 2, end: 5 }, "B C!!"));
  assert.deepEqual([server().request, waiting()], [{ ...asked, seed: 6 }, ["B C!!"]]);
  undo(editor);
  undo(editor);
  assert.deepEqual(waiting(), ["C"]);
});

test("the nearest fill is refined, and stays one edit of its gap", async () => {
  const { editor, runner, server, fillBoth, answer, waiting } = setUp(TWO_GAPS);
  await fillBoth();
  editor.select({ from: 23, to: 23 });
  await answer(
    runner.refine("Longer", true),
    edit({ start: 14, end: 16 }, "a "),
    edit({ start: 19, end: 21 }, " year"),
  );
  assert.deepEqual([server().job, server().request.draft, server().request.selection], ["rewrite", "two", SECOND]);
  assert.deepEqual(waiting(), ["one", "a gap year"]);
  accept(editor);
  assert.equal(editor.text, "🦊 one and a gap year.");
});

test("a fill that was rejected is not offered again, until the text changes", async () => {
  const { editor, runner, server, fillBoth, answer, waiting, first } = setUp(TWO_GAPS);
  await fillBoth();
  reject(editor, first().id);
  await answer(runner.retryAll(), { ...edit(FIRST, "one"), alternatives: [{ text: "three", score: 0.5 }] });
  assert.deepEqual(waiting(), ["two", "three"]);
  reject(editor);
  await answer(runner.refine("a colour", true), edit(FIRST, "red"), edit(SECOND, "blue"));
  assert.deepEqual([server().job, server().request.instruction, waiting()], ["fill", "a colour", ["red", "blue"]]);
  reject(editor);
  editor.dispatch({ changes: { from: 0, insert: "A" } });
  assert.equal(runner.mayRefine, false);
});

test("every instruction goes with the original, one can be taken back, and the original again withdraws", async () => {
  const { editor, runner, settings, server, answer, waiting } = setUp("a b c");
  const word = (start: number, text: string) => edit({ start, end: start + 1 }, text);
  const asked = () => ["earlier", "instruction", "draft"].map((field) => server().request[field]);
  settings.instruction = "One";
  await answer(runner.start("rewrite"), word(0, "A"));
  await answer(runner.refine("Two", true), word(0, "A"), word(2, "B"));
  await answer(runner.refine("Three", true), word(0, "A"), word(2, "B"), word(4, "C"));
  assert.deepEqual([server().request.text, asked()], ["a b c", [["One", "Two"], "Three", "A B c"]]);
  await answer(runner.takeBack(1), word(0, "A"), word(4, "C"));
  assert.deepEqual(
    [asked(), waiting(), runner.instructions],
    [
      [["One"], "Three", undefined],
      ["A", "C"],
      ["One", "Three"],
    ],
  );
  await answer(runner.refine("As it was", true));
  assert.deepEqual([waiting(), runner.instructions, statusText(editor.state)], [[], [], "The draft is withdrawn."]);
  undo(editor);
  assert.deepEqual(
    [waiting(), runner.instructions],
    [
      ["A", "C"],
      ["One", "Three"],
    ],
  );
});

test("an instruction that fails is not listed, and leaves the draft and the words in their box", async () => {
  const { editor, runner, settings, server, answer, waiting } = setUp("a b c");
  settings.instruction = "One";
  await answer(runner.start("rewrite"), edit({ start: 0, end: 1 }, "A"));
  changeDetails(editor, { further: "Two" });
  const done = runner.refine("Two", true);
  server().fail(new Error(UNREACHABLE));
  await done;
  assert.deepEqual([waiting(), runner.instructions, editor.state.field(details).further], [["A"], ["One"], "Two"]);
  await answer(runner.retryAll(), edit({ start: 2, end: 3 }, "B"));
  assert.deepEqual([waiting(), runner.instructions, editor.state.field(details).further], [["B"], ["One", "Two"], ""]);
});

test("taking back what refined a fill fills its gap again", async () => {
  const { runner, server, fillBoth, answer, waiting } = setUp(TWO_GAPS);
  await fillBoth();
  await answer(runner.refine("Longer", true), edit(FIRST, "one more"));
  await answer(runner.takeBack(0), edit(FIRST, "one"));
  assert.deepEqual([server().job, server().request.instruction, waiting()], ["fill", undefined, ["two", "one"]]);
});

test("after a reject the next step accepts the rest, even after typing, until there is a new gap", async () => {
  const { editor, fillBoth, first } = setUp(TWO_GAPS);
  await fillBoth();
  reject(editor, first().id);
  editor.dispatch({ changes: { from: 0, insert: "A " } });
  assert.equal(nextStep(editor.state), "accept");
  editor.dispatch({ changes: { from: 0, insert: "[[gap]] " } });
  assert.equal(nextStep(editor.state), "fill");
  undo(editor);
  accept(editor);
  assert.equal(nextStep(editor.state), "fill");
});

test("accepting all never takes an edit that is held, and an alternative is held only for its own reason", async () => {
  const { editor, runner, answer, waiting, first } = setUp(TWO_GAPS);
  const held = { ...edit(FIRST, "one"), held: "It does not exist.", alternatives: [{ text: "three", score: 0.5 }] };
  await answer(runner.start("fill"), held, edit(SECOND, "two"));
  assert.equal(statusText(editor.state), "1 edit to review. 1 edit in doubt, which Accept all leaves.");
  assert.deepEqual([accept(editor), accept(editor), waiting()], [true, false, ["one"]]);
  nextAlternative(editor, first().id);
  accept(editor);
  assert.equal(editor.text, "🦊 three and two.");
});

test("a run follows its gaps however lines are moved, and moved back", async () => {
  for (let seed = 1; seed <= 200; seed++) {
    const random = new Random(seed * 7919);
    const { editor, runner, server, answer } = setUp("one\ntwo [[gap]]\nthree\nfour [[gap]]\nfive");
    const places = [8, 27].map((start) => ({ start, end: start + 7 }));
    const done = runner.start("fill");
    for (let steps = 0; steps < 4; steps++) {
      server().frame(...places.map((place) => ({ ...place, pieces: [noise("o")] })));
      editor.select(random.span(editor.text, 9));
      [moveLineUp, moveLineDown][random.upTo(1)]!(editor);
      const isUndone = !random.upTo(2);
      if (isUndone) undo(editor);
      editor.dispatch({ annotations: isolateHistory.of("full") });
      const covered = editor.state.field(overlay).frame.map(({ from, to }) => editor.text.slice(from, to));
      assert.deepEqual(covered, ["[[gap]]", "[[gap]]"], `seed ${seed}`);
    }
    await answer(done, edit(places[0]!, "2"), edit(places[1]!, "4"));
    accept(editor);
    assert.deepEqual(editor.text.split("\n").sort(), ["five", "four 4", "one", "three", "two 2"], `seed ${seed}`);
  }
});

test("resuming leaves a gap that was finished as it is, and keeps the other's earlier texts", async () => {
  const { editor, runner, server, answer } = setUp(TWO_GAPS);
  const offer = (range: Schemas["Range"], text: string) => ({
    ...edit(range, text),
    alternatives: [{ text: `${text}!`, score: 0.5 }],
  });
  const done = runner.start("fill");
  server().frame({ ...FIRST, pieces: [settled("one")] }, { ...SECOND, pieces: [noise("t")] });
  await answer(done, offer(FIRST, "one"), offer(SECOND, "two"));
  await answer(runner.resumeFrom(0), edit(FIRST, "one"), edit(SECOND, "three"));
  assert.deepEqual(
    proposalsOf(editor.state).map(({ candidates }) => candidates.map(({ text }) => text)),
    [
      ["one", "one!"],
      ["three", "two", "two!"],
    ],
  );
});

test("words in doubt stay so through a refinement that keeps them", async () => {
  const { editor, runner, answer } = setUp("in 3 days, ok");
  const [days, ok] = [
    { start: 0, end: 9 },
    { start: 11, end: 13 },
  ];
  const doubts = () => proposalsOf(editor.state).map((one) => chosenOf(one).held);
  await answer(runner.start("rewrite"), { ...edit(days, "by Monday"), held: "The day is new." });
  await answer(runner.refine("Politely", true), edit(days, "by Monday"), edit(ok, "please"));
  assert.deepEqual(doubts(), ["The day is new.", undefined]);
  await answer(runner.refine("Keep the days", true), edit(days, "within 3 days"));
  assert.deepEqual(doubts(), [undefined]);
});

test("a refined fill's edits outside its gap stay in their own places", async () => {
  const { editor, runner, answer } = setUp("x [[gap]] x");
  const gap = { start: 2, end: 9 };
  await answer(runner.start("fill"), edit(gap, "x + 1"));
  const outside = [0, 10].map((start) => edit({ start, end: start + 1 }, "y"));
  await answer(runner.refine("Rename x to y", true), outside[0]!, edit(gap, "y + 1"), outside[1]!);
  accept(editor);
  assert.equal(editor.text, "y y + 1 y");
});
