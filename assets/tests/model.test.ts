// Two tabs on one document, against a plain model of it: lines of words that are each different.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isolateHistory, moveLineDown, undo } from "@codemirror/commands";
import { chosenOf } from "../src/state/proposals";
import { accept, proposalsOf, reject } from "../src/state/review";
import { statusText } from "../src/state/status";
import { goBackTo } from "../src/state/versions";
import { Browser, type Tab } from "./browser";
import { Random, allTurns } from "./support";

const SEQUENCES = 100;
const STEPS = 40;

// It replaces its word or, like a docstring, adds a line after the line that its word ends.
type Edit = { word: string; isAddition: boolean };

class Model {
  lines: string[][] = [];
  // By their new text.
  edits = new Map<string, Edit>();
  tabs: Tab[] = [];
  readonly browser = new Browser();
  readonly met = new Set<string>();
  private words = 0;

  constructor(private random: Random) {}

  get text() {
    return this.lines.map((words) => `${words.join(" ")}\n`).join("");
  }

  async start() {
    this.lines = [3, 1, 2, 2, 3].map((length) => Array.from({ length }, this.newWord));
    const first = await this.browser.open();
    first.type(this.text);
    await first.workspace.save();
    this.tabs = [first, await this.browser.open()];
  }

  // One that gives true may withdraw an edit whose word is still there.
  actions: Record<string, (tab: Tab) => unknown> = {
    type: (tab) => {
      const [word, added] = [this.anyWord(), this.newWord()];
      tab.type(` ${added}`, this.spanOf(word).to);
      this.replace(word, [word, added]);
    },
    typeOver: (tab) => {
      const [word, other] = [this.anyWord(), this.newWord()];
      tab.type(other, this.spanOf(word).from, this.spanOf(word).to);
      this.replace(word, [other]);
    },
    joinLines: (tab) => {
      const at = this.random.upTo(this.lines.length - 2);
      const [line = [], next] = this.lines.slice(at);
      if (!next) return;
      const end = this.spanOf(line.at(-1)!).to;
      tab.type(" ", end, end + 1);
      this.lines.splice(at, 2, [...line, ...next]);
    },
    breakLine: (tab) => {
      const at = this.random.upTo(this.lines.length - 1);
      const [first = "", ...rest] = this.lines[at]!;
      if (!rest.length) return;
      tab.type("\n", this.spanOf(first).to, this.spanOf(first).to + 1);
      this.lines.splice(at, 1, [first], rest);
    },
    moveLine: (tab) => {
      if (this.lines.length < 2) return;
      const at = this.random.upTo(this.lines.length - 2);
      tab.workspace.dispatch({ selection: { anchor: this.startOf(at) } });
      moveLineDown(tab.workspace);
      this.lines.splice(at + 1, 0, ...this.lines.splice(at, 1));
    },
    cutAndPaste: (tab) => {
      if (this.lines.length < 3) return;
      const at = this.random.upTo(this.lines.length - 2);
      const cut = { from: this.startOf(at), to: this.startOf(at + 2) };
      const insert = this.text.slice(cut.from, cut.to);
      tab.workspace.dispatch({ changes: cut, userEvent: "delete.cut" });
      const passage = this.lines.splice(at, 2);
      const to = this.random.upTo(this.lines.length);
      tab.workspace.dispatch({ changes: { from: this.startOf(to), insert }, userEvent: "input.paste" });
      this.lines.splice(to, 0, ...passage);
    },
    deleteAndUndo: (tab) => {
      const at = this.random.upTo(this.lines.length - 1);
      const changes = { from: this.startOf(at), to: this.startOf(at + 1) };
      tab.workspace.dispatch({ changes, annotations: isolateHistory.of("full") });
      undo(tab.workspace);
    },
    goBack: async (tab) => {
      const version = this.pick(await tab.workspace.versions());
      if (!version) return;
      goBackTo(tab.workspace, version);
      this.lines = version.text
        .trim()
        .split("\n")
        .map((line) => line.split(" "));
      return true;
    },
    run: (tab) => this.run(tab),
    runWhileTyping: (tab) => this.run(tab, () => this.actions.type?.(tab)),
    // Neither tab has seen the other's change when it saves.
    runWhileTheOtherTabTypes: (tab) => this.run(tab, () => this.actions.type?.(this.otherThan(tab))),
    accept: (tab) => this.end(tab, true),
    reject: (tab) => this.end(tab, false),
    reload: async (tab) => void (this.tabs[this.tabs.indexOf(tab)] = await tab.reload()),
  };

  async step() {
    const [tab, name] = [this.pick(this.tabs)!, this.pick([...Object.keys(this.actions), "run", "run"])!];
    const mayLose = (await this.actions[name]?.(tab)) === true;
    for (const turn of ["save", "sync"] as const)
      for (const each of this.random.upTo(1) ? this.tabs : this.tabs.toReversed()) await each.workspace[turn]();
    assert.deepEqual(this.browser.texts, [this.text], name);
    const waiting = this.tabs.map(({ workspace }) => proposalsOf(workspace.state).map(chosenOf));
    for (const [text, { word, isAddition }] of this.edits) {
      const { from, to } = this.spanOf(word);
      const places = waiting.map((all) => all.filter((one) => one.text === text).map((one) => [one.from, one.to]));
      if (places.flat().length) {
        assert.deepEqual(places, Array(2).fill([[isAddition ? to : from, to]]), name);
        assert.ok(!isAddition || this.text[to] === "\n", `'${name}' left an addition inside a line`);
        this.met.add(`kept through ${name}`);
        continue;
      }
      assert.ok(from < 0 || isAddition || mayLose, `'${name}' lost an edit whose word is as it was`);
      assert.match(statusText(tab.workspace.state), /edits? (withdrawn|dropped|dealt with in another tab)/, name);
      this.met.add(`withdrawn by ${name}`);
      this.edits.delete(text);
    }
    assert.deepEqual(
      [this.tabs.map(({ text }) => text), waiting.flat().length],
      [[this.text, this.text], 2 * this.edits.size],
    );
  }

  private async run(tab: Tab, meanwhile = () => {}) {
    const word = this.anyWord();
    if ([...this.edits.values()].some((edit) => edit.word === word)) return;
    const { from, to } = this.spanOf(word);
    const isAddition = this.text[to] === "\n" && this.random.upTo(1) === 1;
    // A job replaces its own edits in the text that it works on.
    tab.workspace.dispatch({ selection: { anchor: from, head: to } });
    tab.runner.start("rewrite");
    meanwhile();
    const text = (isAddition ? "\n" : "") + this.newWord();
    tab.call?.reply([{ start: isAddition ? to : from, end: to, text, score: 1 }]);
    this.edits.set(text, { word, isAddition });
    await allTurns();
  }

  private end(tab: Tab, isAccepted: boolean) {
    const proposal = this.pick(proposalsOf(tab.workspace.state));
    if (!proposal) return;
    const { text } = chosenOf(proposal);
    const { word, isAddition } = this.edits.get(text)!;
    (isAccepted ? accept : reject)(tab.workspace, proposal.id);
    this.edits.delete(text);
    if (isAccepted && isAddition)
      this.lines.splice(this.lines.findIndex((line) => line.includes(word)) + 1, 0, [text.trim()]);
    else if (isAccepted) this.replace(word, [text]);
  }

  private pick = <T>(options: T[]) => options[this.random.upTo(options.length - 1)];
  private newWord = () => `<${++this.words}>`;
  private anyWord = () => this.pick(this.lines.flat())!;
  private otherThan = (tab: Tab) => this.tabs.find((other) => other !== tab)!;
  private startOf = (line: number) => (this.lines[line] ? this.spanOf(this.lines[line][0]!).from : this.text.length);

  private spanOf(word: string) {
    const from = this.text.indexOf(word);
    return { from, to: from + word.length };
  }

  private replace(word: string, others: string[]) {
    this.lines = this.lines.map((line) => line.flatMap((own) => (own === word ? others : own)));
  }
}

test("the document equals its model, and each edit is in its place or was withdrawn with a message", async () => {
  const met = new Set<string>();
  for (let seed = 1; seed <= SEQUENCES; seed++) {
    const model = new Model(new Random(Math.imul(seed, 0x9e3779b1)));
    try {
      await model.start();
      for (let step = 0; step < STEPS; step++) await model.step();
    } catch (cause) {
      throw new Error(`Seed ${seed} fails.`, { cause });
    }
    for (const each of model.met) met.add(each);
  }
  for (const name of ["goBack", "moveLine", "joinLines", "runWhileTheOtherTabTypes"])
    assert.ok(met.has(`kept through ${name}`) && met.has(`withdrawn by ${name}`), name);
});
