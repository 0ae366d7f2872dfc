// Random sequences of all that a person does, in two tabs, with saves and messages between tabs at any moment.
import assert from "node:assert/strict";
import { test } from "node:test";
import { redo, undo } from "@codemirror/commands";
import type { Schemas } from "../src/api/types";
import { contentWith } from "../src/state/document";
import { toggleMask } from "../src/state/gaps";
import { overlay } from "../src/state/overlay";
import { type Proposal, chosenOf } from "../src/state/proposals";
import { accept, nextAlternative, proposalsOf, reject } from "../src/state/review";
import type { Span } from "../src/state/spans";
import { statusText } from "../src/state/status";
import { goBackTo } from "../src/state/versions";
import { Browser, type Tab } from "./browser";
import { Random, allTurns } from "./support";

const SEQUENCES = 3000;
const STEPS = 30;
// Text is made of words that are each different, and long enough for their deletion to keep a version.
const WIDTH = 20;

const waitingIn = (tab: Tab) => proposalsOf(tab.workspace.state);
const overlaps = (a: Span) => (one: Proposal) => a.from < chosenOf(one).to && chosenOf(one).from < a.to;

class Person {
  typed: string[] = [];
  // The text under each edit that has waited, and the edits that the person has ended.
  under = new Map<string, string>();
  ended = new Set<string>();
  // Words that some tab has taken out. When tabs are merged, another's edit of such a word goes with it.
  removed = new Set<string>();
  tabs: Tab[] = [];
  readonly browser = new Browser();
  private words = 0;

  constructor(private random: Random) {}

  // Each gives the waiting edits of its tab that it may end. Those that show another state give nothing.
  actions: Record<string, (tab: Tab) => Promise<Proposal[] | void> | Proposal[] | void> = {
    type: (tab) => this.replace(tab, this.span(tab, 0), this.typedWord()),
    typeOver: (tab) => this.replace(tab, this.span(tab, 3), this.random.upTo(1) ? this.typedWord() : ""),
    mask: (tab) => (this.select(tab).length && toggleMask(tab.workspace), []),
    run: (tab) => (this.select(tab), tab.runner.start(this.pick(["fill", "rewrite", "fix"])!), []),
    retry: (tab) => (
      this.random.upTo(1) ? tab.runner.retryAll() : tab.runner.retry(this.pick(waitingIn(tab))?.id ?? ""),
      []
    ),
    stop: (tab) => (tab.runner.stop(), []),
    fail: async (tab) => (tab.call?.fail(new Error("It failed.")), await allTurns(), []),
    answer: (tab) => this.answer(tab),
    finish: async (tab) => (await this.actions.run?.(tab), this.answer(tab)),
    accept: (tab) => this.end(tab, accept),
    reject: (tab) => this.end(tab, reject),
    next: (tab) => (nextAlternative(tab.workspace, this.pick(waitingIn(tab))?.id ?? ""), []),
    undo: (tab) => this.travel(tab, undo),
    redo: (tab) => this.travel(tab, redo),
    rejectAndUndo: (tab) => (reject(tab.workspace) && undo(tab.workspace), []),
    goBack: async (tab) => {
      const version = this.pick(await tab.workspace.versions());
      return this.travel(tab, (editor) => version && goBackTo(editor, version));
    },
    create: (tab) => tab.workspace.create(contentWith(this.typedWord())),
    switch: async (tab) => tab.workspace.switchTo(this.pick(await tab.workspace.list())?.id ?? ""),
    save: async (tab) => (await tab.workspace.save(), []),
    typeWhileSaving: async (tab) => {
      const saved = tab.workspace.save();
      await Promise.resolve();
      this.actions.type?.(tab);
      return (await saved, []);
    },
    sync: (tab) => tab.workspace.sync(),
    reload: async (tab) => void (this.tabs[this.tabs.indexOf(tab)] = await tab.reload()),
    closeAndOpen: async (tab) =>
      void (tab.workspace.leave(), (this.tabs[this.tabs.indexOf(tab)] = await this.browser.open())),
    runOutOfRoom: async (tab) => {
      this.browser.store.isFull = true;
      await tab.workspace.save();
      this.browser.store.isFull = false;
      return [];
    },
  };

  async step() {
    const [tab, name] = [
      this.pick(this.tabs)!,
      this.pick([...Object.keys(this.actions), "type", "finish", "save", "sync"])!,
    ];
    const [before, { id: document }, words] = [waitingIn(tab), tab.workspace, tab.text.match(/\S+ /g) ?? []];
    const mayEnd = await this.actions[name]?.(tab);
    if (mayEnd && document === tab.workspace.id)
      for (const word of words) if (!tab.text.includes(word)) this.removed.add(word);
    const gone = mayEnd ? before.filter(({ id }) => !waitingIn(tab).some((one) => one.id === id)) : [];
    for (const { id } of gone) {
      assert.ok(
        mayEnd?.some((one) => one.id === id) ||
          (this.isOvertaken(id) && /another tab/.test(statusText(tab.workspace.state))),
        `'${name}' lost the edit of ${this.under.get(id)}in ${tab.text}: ${statusText(tab.workspace.state)}`,
      );
      this.ended.add(id);
    }
    for (const each of this.tabs) this.checkWhatIsShown(each);
  }

  // With every tab closed, a new one finds it all.
  async checkNothingIsLost() {
    for (const tab of this.tabs) tab.workspace.leave();
    const { workspace } = await this.browser.open();
    const [texts, edits] = [[""], new Set<string>()];
    for (const { id } of await workspace.list()) {
      await workspace.switchTo(id);
      texts.push(workspace.state.sliceDoc(), ...(await workspace.versions()).map(({ text }) => text));
      for (const proposal of proposalsOf(workspace.state)) edits.add(proposal.id);
    }
    assert.deepEqual(
      this.typed.filter((word) => !texts.some((text) => text.includes(word))),
      [],
    );
    assert.deepEqual(
      [...this.under.keys()].filter((id) => !edits.has(id) && !this.isOvertaken(id)),
      [],
    );
  }

  // It was ended, its word has gone, or another edit has come for that word.
  private isOvertaken(id: string) {
    const word = this.under.get(id)!;
    return (
      this.ended.has(id) ||
      this.removed.has(word) ||
      [...this.under].some(([other, its]) => other !== id && its === word)
    );
  }

  private checkWhatIsShown(tab: Tab) {
    const waiting = waitingIn(tab);
    assert.equal(Number(statusText(tab.workspace.state).match(/(\d+) edits? to review/)?.[1] ?? 0), waiting.length);
    for (const proposal of waiting) {
      const { from, to } = chosenOf(proposal);
      if (!this.under.has(proposal.id)) this.under.set(proposal.id, tab.text.slice(from, to));
      assert.equal(tab.text.slice(from, to), this.under.get(proposal.id));
      assert.equal(waiting.filter(overlaps({ from, to })).length, 1);
    }
  }

  private pick<T>(options: T[]) {
    return options[this.random.upTo(options.length - 1)];
  }

  private word = () => `<${++this.words}`.padEnd(WIDTH - 2, `${this.words}-`) + "> ";
  private typedWord = () => this.typed[this.typed.push(this.word()) - 1]!;

  private span(tab: Tab, mostWords: number): Span {
    const from = WIDTH * this.random.upTo(tab.text.length / WIDTH);
    return { from, to: Math.min(tab.text.length, from + WIDTH * this.random.upTo(mostWords)) };
  }

  private select(tab: Tab) {
    const { from, to } = this.span(tab, 1);
    tab.workspace.dispatch({ selection: { anchor: from, head: to } });
    return { length: to - from };
  }

  private replace(tab: Tab, span: Span, text: string) {
    const covered = waitingIn(tab).filter(overlaps(span));
    tab.type(text, span.from, span.to);
    return covered;
  }

  private end(tab: Tab, how: typeof reject) {
    const one = this.random.upTo(1) ? this.pick(waitingIn(tab)) : undefined;
    const named = one ? [one] : waitingIn(tab);
    how(tab.workspace, one?.id);
    return named;
  }

  private travel(tab: Tab, how: (editor: Tab["workspace"]) => unknown) {
    const waiting = waitingIn(tab);
    how(tab.workspace);
    return waiting;
  }

  // A result that ends an edit can be undone. An empty one ends none, unless its job has only one result.
  private async answer(tab: Tab) {
    const { running } = tab.workspace.state.field(overlay);
    if (!tab.call || !running) return [];
    const { is_random } = running.record.job;
    const { text, gaps, selection = { start: 0, end: text.length } } = tab.call.request;
    const starts = Array.from(
      { length: (selection.end - selection.start) / WIDTH },
      (_, n) => selection.start + n * WIDTH,
    );
    const places: Schemas["Range"][] = gaps ?? starts.map((start) => ({ start, end: start + WIDTH }));
    const edits = places
      .filter(({ start, end }) => end - start === WIDTH && this.random.upTo(2))
      .map(({ start, end }) => ({
        start,
        end,
        text: this.word(),
        score: 1,
        alternatives: [{ text: this.word(), score: 0 }],
      }));
    const before = waitingIn(tab);
    tab.call.reply(edits);
    await allTurns();
    const hasNew = waitingIn(tab).some(({ id }) => !before.some((one) => one.id === id));
    if (!hasNew && (is_random || waitingIn(tab).length === before.length)) return [];
    undo(tab.workspace);
    assert.deepEqual(waitingIn(tab), before);
    redo(tab.workspace);
    return before;
  }
}

test("no typed text becomes unreachable, no edit goes unless it is ended, and the count is right", async () => {
  let [edits, copies] = [0, 0];
  for (let seed = 1; seed <= SEQUENCES; seed++) {
    const person = new Person(new Random(Math.imul(seed, 0x9e3779b1)));
    try {
      const first = await person.browser.open();
      for (const action of ["type", "type", "save"]) await person.actions[action]?.(first);
      person.tabs = [first, await person.browser.open()];
      for (let step = 0; step < STEPS; step++) await person.step();
      await person.checkNothingIsLost();
    } catch (cause) {
      throw new Error(`Seed ${seed} fails.`, { cause });
    }
    edits += person.under.size;
    copies += (await person.browser.store.all()).filter(({ content }) => /^Copy/.test(content.details.name)).length;
  }
  // The sequences do reach reviews, and tabs that write at once.
  assert.ok(edits > SEQUENCES && copies > SEQUENCES / 10, `${edits} edits, ${copies} copies`);
});
