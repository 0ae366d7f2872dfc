// Two tabs that change one document before either has seen the other's save.
import assert from "node:assert/strict";
import { test } from "node:test";
import { undo } from "@codemirror/commands";
import { changeDetails, details } from "../src/state/details";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { Browser, type Tab } from "./browser";

async function twoTabs(text = "one two three") {
  const browser = new Browser();
  const first = await browser.open();
  first.type(text);
  await first.workspace.save();
  return { browser, first, second: await browser.open() };
}

async function settle(...tabs: Tab[]) {
  for (const turn of ["save", "sync"] as const) for (const { workspace } of tabs) await workspace[turn]();
}

test("changes to different words, masks and fields are merged", async () => {
  const { browser, first, second } = await twoTabs();
  first.type("zero ", 0);
  changeDetails(first.workspace, { notes: "Rain." });
  second.type(" four");
  second.workspace.dispatch({ selection: { anchor: 4, head: 7 } });
  toggleMask(second.workspace);
  changeDetails(second.workspace, { checked: "" });
  await settle(first, second);
  assert.deepEqual(browser.texts, ["zero one two three four"]);
  for (const { text, workspace } of [first, second]) {
    const { notes, checked } = workspace.state.field(details);
    const masked = gapsOf(workspace.state).map(({ from, to }) => text.slice(from, to));
    assert.deepEqual([text, masked, notes, checked], [browser.texts[0], ["two"], "Rain.", ""]);
  }
});

test("a field that both have changed is kept twice", async () => {
  const { browser, first, second } = await twoTabs();
  changeDetails(first.workspace, { notes: "Rain." });
  changeDetails(second.workspace, { notes: "Sun." });
  await settle(first, second);
  assert.deepEqual(
    (await browser.store.all()).map(({ content }) => content.details.notes),
    ["Rain.", "Sun."],
  );
});

test("a closing tab's last save may come after the other tab has gone on from its first", async () => {
  const { browser, first, second } = await twoTabs("one");
  second.type(" two");
  second.workspace.leave();
  await first.workspace.sync();
  first.type("!");
  await first.workspace.save();
  second.workspace.leave();
  assert.deepEqual([(await first.reload()).text, browser.texts], ["one two!", ["one two!"]]);
});

test("a reload stays on its own document when another tab's last words become a copy", async () => {
  const { browser, first, second } = await twoTabs("one");
  first.type("!");
  await first.workspace.save();
  second.type("?");
  second.workspace.leave();
  assert.deepEqual([(await first.reload()).text, browser.texts], ["one!", ["one!", "one?"]]);
});

test("a save that finds its content stored already adds no undo step", async () => {
  const { second } = await twoTabs("one");
  second.type("!");
  undo(second.workspace);
  const saved = second.workspace.save();
  await Promise.resolve();
  second.type("?");
  await saved;
  undo(second.workspace);
  assert.equal(second.text, "one");
});
