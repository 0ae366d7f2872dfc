import assert from "node:assert/strict";
import { test } from "node:test";
import { moveLineDown, moveLineUp, redo, undo } from "@codemirror/commands";
import { currentProposal } from "../src/state/current";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { setOverlay } from "../src/state/overlay";
import { type Proposal, chosenOf } from "../src/state/proposals";
import { accept, nextAlternative, proposalsOf, reject, setReview } from "../src/state/review";
import { DISTINCT, TestEditor, forSeeds, spliced } from "./support";

function proposal(id: number, ...spans: [number, number, string][]): Proposal {
  const candidates = spans.map(([from, to, text]) => ({ from, to, text, score: 1, pieces: [], diff: [] }));
  return { id: `${id}`, runId: "", candidates, choice: 0 };
}

function reviewing(...proposals: Proposal[]) {
  const editor = new TestEditor(DISTINCT);
  editor.dispatch({ effects: setReview.of({ proposals }) });
  return editor;
}

test("a proposal replaces its own text wherever that has gone, and goes only if that text is edited", () =>
  forSeeds(500, (random) => {
    const proposals = [3, 14, 18, 40].map((from, id) => proposal(id, [from, from + 4, `<${id}>`]));
    const original = (one: Proposal) => DISTINCT.slice(chosenOf(one).from, chosenOf(one).to);
    const editor = reviewing(...proposals);
    let text = DISTINCT;
    let waiting = proposals;
    for (let steps = 0; steps < 6; steps++) {
      const one = waiting[random.upTo(8)];
      if (one) {
        const isAccepted = random.upTo(1) === 1;
        assert.ok((isAccepted ? accept : reject)(editor, one.id));
        if (isAccepted) text = text.replace(original(one), chosenOf(one).text);
      } else {
        const [span, insert] = [random.span(text), random.text(["1", "\n"], 3)];
        editor.dispatch({ changes: { ...span, insert } });
        text = spliced(text, span, insert);
      }
      waiting = waiting.filter((other) => other !== one && text.includes(original(other)));
      assert.equal(editor.text, text);
      assert.equal(proposalsOf(editor.state).length, waiting.length);
    }
    assert.equal(accept(editor), waiting.length > 0);
    const expected = waiting.reduce((all, one) => all.replace(original(one), chosenOf(one).text), text);
    assert.equal(editor.text, expected);
    if (waiting.length) undo(editor);
    assert.equal(editor.text, text);
  }));

test("the chosen alternative stays chosen when an earlier one is typed over", () => {
  const editor = reviewing(proposal(1, [0, 2, "first"], [4, 6, "second"], [8, 10, "third"]));
  nextAlternative(editor, "1");
  editor.dispatch({ changes: { from: 1, insert: "!" } });
  accept(editor);
  assert.equal(editor.text.slice(0, 13), "a!bcdsecondgh");
});

test("alternatives come round again", () => {
  const editor = reviewing(proposal(1, [0, 1, "1"], [0, 1, "2"]), proposal(2, [2, 3, "3"], [2, 3, "4"]));
  for (const id of ["1", "1", "2"]) nextAlternative(editor, id);
  accept(editor);
  assert.equal(editor.text.slice(0, 4), "1b4d");
});

test("a part of an accepted proposal can be masked again", () => {
  const editor = reviewing(proposal(1, [1, 2, "good bad"]));
  accept(editor, "1", { from: 6, to: 9 });
  const masked = gapsOf(editor.state).map(({ from, to }) => editor.text.slice(from, to));
  assert.deepEqual(masked, ["bad"]);
});

test("the nearest proposal is measured from its edge", () => {
  const editor = reviewing(proposal(1, [20, 22, ""]), proposal(2, [0, 15, ""]));
  editor.select({ from: 17, to: 17 });
  assert.equal(currentProposal(editor.state)?.id, "2");
});

test("rejecting, accepting and typing under an edit are each undone with the edit waiting again", () => {
  const typeUnder = (editor: TestEditor) => editor.dispatch({ changes: { from: 2, insert: "!" } });
  for (const end of [reject, accept, typeUnder]) {
    const editor = reviewing(proposal(1, [1, 3, "first"], [1, 3, "second"]));
    nextAlternative(editor, "1");
    const waiting = proposalsOf(editor.state);
    end(editor);
    undo(editor);
    assert.deepEqual([editor.text, proposalsOf(editor.state)], [DISTINCT, waiting]);
    redo(editor);
    assert.deepEqual(proposalsOf(editor.state), []);
  }
});

test("a key that would delete the text under an edit rejects the edit, and under a frame deletes nothing", () => {
  for (const [userEvent, at] of [
    ["delete.backward", 9],
    ["delete.forward", 1],
  ] as const) {
    const press = (editor: TestEditor) => {
      editor.select({ from: at, to: at });
      editor.dispatch({ changes: { from: 1, to: 9 }, userEvent });
      assert.deepEqual([editor.text, proposalsOf(editor.state)], [DISTINCT, []]);
    };
    press(reviewing(proposal(1, [1, 9, "x"])));
    for (const replayed of [undefined, 0]) {
      const editor = reviewing();
      editor.dispatch({ effects: setOverlay.of({ frame: [{ from: 1, to: 9, pieces: [] }], replayed }) });
      press(editor);
    }
  }
});

test("masks and edits go with their lines when lines are moved", () =>
  forSeeds(200, (random) => {
    const editor = new TestEditor("  one a\n  two b\n\nthree c\nfour d");
    const spanOf = (word: string) => ({ from: editor.text.indexOf(word), to: editor.text.indexOf(word) + word.length });
    for (const word of ["  one", "c"]) {
      editor.select(spanOf(word));
      toggleMask(editor);
    }
    const proposals = ["two b", "four"].map((word, id) => proposal(id, [spanOf(word).from, spanOf(word).to, "x"]));
    editor.dispatch({ effects: setReview.of({ proposals }) });
    for (let moves = 0; moves < 6; moves++) {
      editor.select(random.span(editor.text, 9));
      (random.upTo(1) ? moveLineDown : moveLineUp)(editor);
      const spans = [...gapsOf(editor.state), ...proposalsOf(editor.state).map(chosenOf)];
      assert.deepEqual(spans.map(({ from, to }) => editor.text.slice(from, to)).sort(), [
        "  one",
        "c",
        "four",
        "two b",
      ]);
    }
  }));

test("an insertion does not outlive the text that it was for", () => {
  const editor = reviewing(proposal(1, [0, 0, "start"]), proposal(2, [52, 52, "end"]));
  editor.dispatch({ changes: { from: 0, to: 52, insert: "Another text." } });
  assert.deepEqual(proposalsOf(editor.state), []);
});

test("a comment above a function is cut and pasted with it, and a docstring is not with its first statement", () => {
  for (const [above, passage, added, pasted] of [
    ["f();\n\n", "function g() {}\n", "/** G. */\n", "f();\n\nend\n/** G. */\nfunction g() {}\n"],
    ["def f():\n", "    a = 1\n", '    """F."""\n', "def f():\nend\n    a = 1\n"],
  ] as const) {
    const [editor, from] = [new TestEditor(`${above}${passage}end\n`), above.length];
    editor.dispatch({ effects: setReview.of({ proposals: [proposal(1, [from, from, added])] }) });
    editor.dispatch({ changes: { from, to: from + passage.length }, userEvent: "delete.cut" });
    editor.dispatch({ changes: { from: editor.text.length, insert: passage }, userEvent: "input.paste" });
    accept(editor);
    assert.equal(editor.text, pasted);
  }
});
