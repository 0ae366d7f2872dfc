import assert from "node:assert/strict";
import { test } from "node:test";
import { redo, undo } from "@codemirror/commands";
import { dispatchUndoStep } from "../src/state/editor";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { DISTINCT, TestEditor, asSent, forSeeds, spliced } from "./support";

const masked = (editor: TestEditor) => gapsOf(editor.state).map(({ from, to }) => editor.text.slice(from, to));

test("a mask covers what is left of its text and what is typed inside, but nothing typed at its edges", () =>
  forSeeds(500, (random) => {
    const editor = new TestEditor(DISTINCT);
    editor.select({ from: 20, to: 30 });
    toggleMask(editor);
    let [before, inside, after] = [DISTINCT.slice(0, 20), DISTINCT.slice(20, 30), DISTINCT.slice(30)];
    for (let edits = 0; edits < 10; edits++) {
      const deleted = random.span(editor.text);
      editor.dispatch({ changes: deleted });
      const without = (part: string, start: number) =>
        spliced(part, { from: Math.max(0, deleted.from - start), to: Math.max(0, deleted.to - start) }, "");
      [before, inside, after] = [
        without(before, 0),
        without(inside, before.length),
        without(after, before.length + inside.length),
      ];
      const at = random.upTo(editor.text.length);
      editor.dispatch({ changes: { from: at, insert: "12" } });
      const typedIn = (part: string, start: number) => spliced(part, { from: at - start, to: at - start }, "12");
      if (at <= before.length) before = typedIn(before, 0);
      else if (at < before.length + inside.length) inside = typedIn(inside, before.length);
      else after = typedIn(after, before.length + inside.length);
      assert.equal(editor.text, before + inside + after);
      assert.deepEqual(masked(editor), inside ? [inside] : []);
    }
  }));

test("markers after any edits are those of the same text freshly opened", () => {
  let seen = 0;
  forSeeds(500, (random) => {
    const parts = ["[[gap]]", "[[gap:word]]", "[[", "gap", "]]", ":", "a", "\n"];
    const editor = new TestEditor(random.text(parts, 12));
    for (let edits = 0; edits < 10; edits++) {
      editor.dispatch({ changes: { ...random.span(editor.text), insert: random.text(parts, 2) } });
      assert.deepEqual(gapsOf(editor.state), gapsOf(new TestEditor(editor.text).state));
      assert.deepEqual(masked(editor), editor.text.match(/\[\[gap(:[a-z:]*)?\]\]/g) ?? []);
      seen += masked(editor).length;
    }
  });
  assert.ok(seen > 1000);
});

test("undo brings back every earlier text with its masks", () =>
  forSeeds(500, (random) => {
    const editor = new TestEditor(DISTINCT);
    const snapshot = () => asSent([editor.text, gapsOf(editor.state)]);
    const earlier = [];
    for (let steps = 0; steps < 8; steps++) {
      const span = random.span(editor.text);
      if (span.from === span.to) continue;
      earlier.push(snapshot());
      editor.select(span);
      if (random.upTo(1)) toggleMask(editor, "word");
      else dispatchUndoStep(editor, { changes: { ...span, insert: random.text(["1"], 3) } });
    }
    for (const expected of earlier.toReversed()) {
      undo(editor);
      assert.deepEqual(snapshot(), expected);
    }
  }));

test("a mask joins the gaps that it overlaps, and can be undone and redone", () => {
  const editor = new TestEditor("one [[gap]] two");
  editor.select({ from: 0, to: 6 });
  toggleMask(editor);
  assert.deepEqual(masked(editor), ["one [[gap]]"]);
  undo(editor);
  assert.deepEqual(masked(editor), ["[[gap]]"]);
  redo(editor);
  assert.deepEqual(masked(editor), ["one [[gap]]"]);
});

test("with no selection a gap is inserted, and then removed", () => {
  const editor = new TestEditor("ab");
  editor.select({ from: 1, to: 1 });
  toggleMask(editor, "line");
  assert.equal(editor.text, "a[[gap:line]]b");
  toggleMask(editor);
  assert.equal(editor.text, "ab");
});
