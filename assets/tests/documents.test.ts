import assert from "node:assert/strict";
import { test } from "node:test";
import { undo, undoDepth } from "@codemirror/commands";
import { NO_DETAILS } from "../src/state/details";
import { type StoredDocument, contentOf, contentWith, titleOf } from "../src/state/document";
import { changesBetween } from "../src/state/diff";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { accept, proposalsOf, review } from "../src/state/review";
import { tooLarge } from "../src/state/sizes";
import { base64, formName, sourceFile } from "../src/state/source";
import { notice, statusText } from "../src/state/status";
import { type Version, goBackTo, withVersions } from "../src/state/versions";
import { inPageTerms } from "../src/state/wording";
import { Browser, MemoryStorage, type Tab } from "./browser";
import { asSent, forSeeds, spliced } from "./support";

const FILE = { name: "a.txt", content: "b25lDQo=", encoding: "utf-8" };
const POEM = "So much depends upon a red wheel barrow";
const draft = (text: string, file: object | null = null) =>
  JSON.stringify({ version: 1, text, masks: [{ from: 0, to: 3, shape: "word" }], language: "go", file });

async function withOneSaved() {
  const browser = new Browser();
  const first = await browser.open();
  first.type("one");
  await first.workspace.save();
  return { browser, first };
}

async function rewriteStart(tab: Tab, text: string) {
  const done = tab.runner.start("rewrite");
  tab.call?.reply([{ start: 0, end: 2, text, score: 1 }]);
  await done;
}

for (const isSaved of [true, false]) {
  test(`a reload ${isSaved ? "after" : "before"} the save keeps the text, masks, review and file`, async () => {
    const tab = await new Browser().open();
    tab.workspace.create(contentWith(POEM, { name: "a.txt", notes: "Rain." }, FILE));
    await rewriteStart(tab, "As");
    tab.workspace.dispatch({ selection: { anchor: 3, head: 7 } });
    toggleMask(tab.workspace, "word");
    if (isSaved) await tab.workspace.save();
    const { workspace, runner } = await tab.reload();
    assert.deepEqual(asSent(contentOf(workspace.state)), asSent(contentOf(tab.workspace.state)));
    assert.deepEqual([undoDepth(workspace.state), runner.retryable?.job, tab.browser.shared.length], [0, "rewrite", 0]);
  });
}

test("a new document leaves the one before it, with its review and none of its options", async () => {
  const tab = await new Browser().open();
  tab.type(POEM);
  await rewriteStart(tab, "As");
  const { id } = tab.workspace;
  tab.workspace.create(contentWith("A story"));
  assert.deepEqual(tab.workspace.state.field(review).proposals, []);
  const { workspace } = await tab.reload();
  assert.equal(workspace.state.sliceDoc(), "A story");
  await workspace.switchTo(id);
  assert.deepEqual([workspace.state.sliceDoc(), statusText(workspace.state)], [POEM, "1 edit to review."]);
});

test("a tab follows another, and what they change at once is kept twice", async () => {
  const { browser, first } = await withOneSaved();
  const second = await browser.open();
  second.type(" two");
  second.workspace.leave();
  await first.workspace.sync();
  assert.equal(first.text, "one two");

  const third = await browser.open();
  third.type(" three");
  await third.workspace.save();
  first.type(" ");
  await first.workspace.sync();
  await first.workspace.save();
  assert.deepEqual(browser.texts, ["one two ", "one two three"]);
  assert.match(statusText(first.workspace.state), /both were kept/);
});

test("a tab that saves twice as it closes makes no copy, and a reload shows what was typed even in a copy", async () => {
  const { browser, first } = await withOneSaved();
  const second = await browser.open();
  second.type(" two");
  await second.workspace.save();
  await first.workspace.sync();
  first.type(" three");
  const stored = (await browser.store.all())[0] ?? assert.fail();
  await browser.store.write({ document: { ...stored, revision: "again" }, bases: [stored.revision], versions: [] });
  await first.workspace.save();
  assert.deepEqual(browser.texts, ["one two three"]);
  second.type("!");
  assert.equal((await second.reload()).text, "one two!");
});

test("a deleted document leaves every tab, unless it has been written in since", async () => {
  const { browser, first } = await withOneSaved();
  const [idle, writing] = [await browser.open(), await browser.open()];
  writing.type("!");
  await first.workspace.remove(first.workspace.id);
  for (const { workspace } of [idle, writing]) await workspace.sync();
  await writing.workspace.save();
  assert.deepEqual([first.text, idle.text, browser.texts], ["", "", ["one!"]]);
});

test("the text from before an accept, a paste over it or a held Backspace can be had back after a reload", async () => {
  const changes = [
    async (tab: Tab) => (await rewriteStart(tab, "As"), accept(tab.workspace)),
    (tab: Tab) => tab.type("Other", 0, POEM.length),
    (tab: Tab) => [...Array(25)].map(() => tab.type("", tab.text.length - 1, tab.text.length)),
  ];
  for (const change of changes) {
    const tab = await new Browser().open();
    for (const letter of POEM) tab.type(letter);
    await change(tab);
    const { workspace } = await tab.reload();
    goBackTo(workspace, (await workspace.versions()).at(-1) ?? assert.fail());
    assert.equal(workspace.state.sliceDoc(), POEM);
    assert.equal((await workspace.versions()).at(-1)?.text, tab.text);
  }
});

test("a burst of versions pushes out neither the old ones nor its own last", () => {
  const version = (savedAt: number): Version => ({ id: `${savedAt}`, savedAt, reason: "", text: "", masks: [] });
  const old = Array.from({ length: 30 }, (_, n) => version(n * 60_000));
  const burst = Array.from({ length: 200 }, (_, n) => version(10_000_000 + n * 30));
  const kept = burst.reduce((all, one) => withVersions(all, [one]), old);
  assert.deepEqual([kept.length, kept.slice(0, 31), kept.slice(-15)], [50, [...old, burst[0]], burst.slice(-15)]);
});

test("a failed save is a problem until one succeeds, and the page asks before it closes", async () => {
  const browser = new Browser();
  const { workspace } = await browser.open();
  browser.store.isFull = true;
  workspace.create(contentWith("one"));
  await workspace.save();
  await workspace.sync();
  assert.deepEqual([workspace.problem, workspace.leave()], ["There is no room.", false]);
  browser.store.isFull = false;
  await workspace.save();
  assert.deepEqual([workspace.problem, workspace.leave(), browser.texts], [undefined, true, ["one"]]);
});

test("a version 1 draft opens whole, once, and so does a tab's own", async () => {
  for (const file of [FILE, { content: FILE.content }, null]) {
    const [browser, session] = [new Browser(), new MemoryStorage()];
    for (const storage of [browser.shared, session]) storage.setItem("lacuna.draft", draft("one two", file));
    const { workspace } = await (await browser.open(session)).reload();
    const { text, masks, details } = contentOf(workspace.state);
    const opened = { version: 1, text, masks, language: details.language, file: workspace.state.field(sourceFile) };
    assert.deepEqual([JSON.stringify(opened), browser.texts], [draft("one two", file), ["one two"]]);
    session.setItem("lacuna.draft", draft("one other"));
    await browser.open(session);
    assert.deepEqual(browser.texts, ["one other", "one two"]);
  }
});

test("a version 1 draft opens, and stays where it is, when it cannot be moved", async () => {
  const browser = new Browser();
  browser.shared.setItem("lacuna.draft", draft("one two"));
  browser.store.isFull = true;
  const tab = await browser.open();
  await tab.workspace.sync();
  assert.deepEqual([tab.text, gapsOf(tab.workspace.state).length, browser.shared.length], ["one two", 1, 1]);
});

test("what a later release stored is left alone", async () => {
  const browser = new Browser();
  const later = { version: 99, id: "a", revision: "1", savedAt: 1, content: contentWith("later") };
  browser.store.documents.set("a", later);
  browser.shared.setItem("lacuna.draft", '{"version": 99}');
  const { workspace } = await browser.open();
  await workspace.switchTo("a");
  assert.match(`${statusText(workspace.state)} ${workspace.unreadable}`, /newer Lacuna.*newer Lacuna/);
  assert.deepEqual(
    [workspace.state.sliceDoc(), browser.store.documents.get("a"), browser.shared.length],
    ["", later, 1],
  );
});

test("a file stays when all its text is replaced, and pasted text starts a new diff", async () => {
  for (const file of [FILE, { content: FILE.content }]) {
    const tab = await new Browser().open();
    tab.workspace.create(contentWith("one\n", {}, file));
    tab.type("other", 0, 4);
    assert.equal(tab.workspace.state.field(sourceFile), file === FILE ? FILE : null);
    undo(tab.workspace);
    assert.deepEqual(
      [tab.text, tab.workspace.state.field(sourceFile), proposalsOf(tab.workspace.state)],
      ["one\n", file, []],
    );
  }
});

test("the changes between two texts lead from one to the other", () =>
  forSeeds(2000, (random) => {
    const [from = "", to = ""] = [1, 2].map(() => random.text(["a", "b ", "c ", " ", "d\n", "\n", "🦊"], 12));
    assert.equal(
      changesBetween(from, to).reduceRight((text, change) => spliced(text, change, change.insert), from),
      to,
    );
  }));

test("titles and forms", () => {
  assert.deepEqual(
    [titleOf("a.py", "x"), titleOf("", " \n"), titleOf("", "\n\nWe had\n[[gap:word]].\n\nThen we left.")],
    ["a.py", "Untitled", "We had …."],
  );
  const named = (encoding: string, has_mark: boolean, ...line_ends: string[]) =>
    formName({ ...FILE, form: { encoding, has_mark, line_ends } });
  assert.deepEqual(
    [formName(null), named("cp1252", false, "\r\n"), named("utf-16-le", true, "\r\n", "\n")],
    ["UTF-8 · LF", "Windows-1252 · CRLF", "UTF-16LE with BOM · CRLF and LF"],
  );
});

test("a message names a control, or says where its flag belongs", () => {
  const messages = {
    "'words.0' is not valid: too long.": "Words to include, under Job options, is not valid: too long.",
    "'a' is not UTF-8; name its encoding with --encoding.": "'a' is not UTF-8; choose its encoding.",
    "A hint; use a --guide that can, or a model such as --model a/b-0.6B. Done.":
      "A hint; choose a guide under Models. Done.",
    "No room; choose a smaller --model or --device cpu.":
      "No room; when you start Lacuna from the terminal, choose a smaller --model or --device cpu.",
    "The traceback names no line; give the code, or leave it out.":
      "The traceback names no line; give the code, or clear Traceback under Job options.",
  };
  assert.deepEqual(Object.keys(messages).map(inPageTerms), Object.values(messages));
});

test("a file longer than one chunk keeps every byte", () => {
  const bytes = Uint8Array.from({ length: 20_000 }, (_, index) => index * 7);
  assert.equal(base64(bytes), Buffer.from(bytes).toString("base64"));
});

test("a tab says that another has deleted its document, and can bring it back", async () => {
  const { browser, first } = await withOneSaved();
  const { workspace } = await browser.open();
  await first.workspace.remove(first.workspace.id);
  await workspace.sync();
  assert.equal(statusText(workspace.state), "“one” was deleted in another tab.");
  workspace.state.field(notice)?.offer?.action();
  await workspace.save();
  assert.deepEqual([workspace.state.sliceDoc(), browser.texts], ["one", ["one"]]);
});

test("a version 3 document opens whole, and is merged with what a closing version 3 tab left", async () => {
  const settings = { seed: 0, instruction: "Shout" };
  const candidate = { from: 0, to: 3, text: "ONE", score: 1, pieces: [], diff: [] };
  const proposals = [{ id: "p", runId: "r", candidates: [candidate], choice: 0 }];
  const { further: _, ...details } = { ...NO_DETAILS, notes: "Rain." };
  const review = { proposals, flags: [], runs: [{ id: "r", job: "rewrite", settings }] };
  const content = (text: string) => ({ text, masks: [], file: FILE, details, review });
  const stored = (revision: string, text: string) => ({
    version: 3,
    id: "a",
    revision,
    savedAt: 1,
    content: content(text),
  });
  const browser = new Browser();
  browser.store.documents.set("a", asSent(stored("2", "one two 3 four")) as StoredDocument);
  const write = {
    document: stored("3", "one two three four five"),
    bases: ["1"],
    base: content("one two three four"),
    versions: [],
  };
  browser.shared.setItem("lacuna.unsaved.1", JSON.stringify({ version: 3, writes: [write] }));
  const { workspace, runner } = await browser.open();
  const whole = {
    ...content("one two 3 four five"),
    details: { ...details, further: "" },
    review: { ...review, declined: [] },
  };
  assert.deepEqual([asSent(contentOf(workspace.state)), runner.instructions], [whole, ["Shout"]]);
});

test("a file that is too large is told the limit that it is over", () => {
  assert.equal(tooLarge({ name: "a.ipynb", size: 10e6 }), undefined);
  assert.match(tooLarge({ name: "a.ipynb", size: 20e6 })!, /20 MB.*notebooks of up to 15 MB/);
  assert.match(tooLarge({ name: "a.txt", size: 10e6 })!, /10 MB.*2,097,152 characters/);
  assert.match(tooLarge({ name: "a.txt", size: 10e6 }, 200_000)!, /200,000 characters/);
});
