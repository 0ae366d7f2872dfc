// An editor with no view, and seeded random edits.
import { type EditorState, Transaction, type TransactionSpec } from "@codemirror/state";
import type { Job, Piece } from "../src/api/types";
import { contentWith, stateOf } from "../src/state/document";
import type { Span } from "../src/state/spans";

export class TestEditor {
  state: EditorState;

  constructor(doc = "") {
    this.state = stateOf(contentWith(doc));
  }

  dispatch = (change: Transaction | TransactionSpec) => {
    this.state = (change instanceof Transaction ? change : this.state.update(change)).state;
  };

  get text() {
    return this.state.sliceDoc();
  }

  select({ from, to }: Span) {
    this.dispatch({ selection: { anchor: from, head: to } });
  }
}

export class Random {
  constructor(private seed: number) {}

  // From 0 to `most`, both included.
  upTo(most: number) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.seed / 2 ** 32) * (most + 1));
  }

  text(parts: string[], most: number) {
    return Array.from({ length: this.upTo(most) }, () => parts[this.upTo(parts.length - 1)]).join("");
  }

  span(text: string, longest = 6): Span {
    const from = this.upTo(text.length);
    return { from, to: Math.min(text.length, from + this.upTo(longest)) };
  }
}

export function forSeeds(count: number, check: (random: Random) => void) {
  for (let seed = 1; seed <= count; seed++) {
    try {
      check(new Random(Math.imul(seed, 0x9e3779b1)));
    } catch (cause) {
      throw new Error(`Seed ${seed} fails.`, { cause });
    }
  }
}

export const spliced = (text: string, { from, to }: Span, insert: string) =>
  text.slice(0, from) + insert + text.slice(to);
// No character repeats, so a search finds where each one has gone.
export const DISTINCT = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

export const jobWith = (name: string, ...fields: string[]): Job => ({
  name,
  label: name,
  title: name,
  shortcut: null,
  fields: ["text", "seed", ...fields],
  is_random: true,
  is_checked: false,
  suits: null,
});
export const FILL = jobWith("fill", "gaps", "words", "temperature", "instruction");
export const FIX = { ...jobWith("fix", "selection", "traceback"), is_random: false };
export const REWRITE = jobWith("rewrite", "selection", "instruction", "earlier", "draft");

export const settled = (text: string): Piece => ({ text, state: "settled", p: 0.9, step: 1 });
export const noise = (text: string): Piece => ({ text, state: "noise", p: 0.1 });
export const allTurns = () => new Promise(setImmediate);
export const asSent = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
