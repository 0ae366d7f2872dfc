import assert from "node:assert/strict";
import { test } from "node:test";
import { undo } from "@codemirror/commands";
import { gapsOf } from "../src/state/gaps";
import { proposalsOf, setOverlay } from "../src/state/overlay";
import { type Proposal, chosenOf } from "../src/state/proposals";
import { accept, nearestProposal, nextAlternative, reject } from "../src/state/review";
import { DISTINCT, TestEditor, forSeeds, spliced } from "./support";

function proposal(id: number, ...spans: [number, number, string][]): Proposal {
  const candidates = spans.map(([from, to, text]) => ({ from, to, text, score: 1, pieces: [], diff: [], key: "" }));
  return { id, runId: 0, job: "fill", candidates, choice: 0 };
}

function reviewing(...proposals: Proposal[]) {
  const editor = new TestEditor(DISTINCT);
  editor.dispatch({ effects: setOverlay.of({ proposals }) });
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
  nextAlternative(editor, 1);
  editor.dispatch({ changes: { from: 1, insert: "!" } });
  accept(editor);
  assert.equal(editor.text.slice(0, 13), "a!bcdsecondgh");
});

test("alternatives come round again", () => {
  const editor = reviewing(proposal(1, [0, 1, "1"], [0, 1, "2"]), proposal(2, [2, 3, "3"], [2, 3, "4"]));
  for (const id of [1, 1, 2]) nextAlternative(editor, id);
  accept(editor);
  assert.equal(editor.text.slice(0, 4), "1b4d");
});

test("a part of an accepted proposal can be masked again", () => {
  const editor = reviewing(proposal(1, [1, 2, "good bad"]));
  accept(editor, 1, { from: 6, to: 9 });
  const masked = gapsOf(editor.state).map(({ from, to }) => editor.text.slice(from, to));
  assert.deepEqual(masked, ["bad"]);
});

test("the nearest proposal is measured from its edge", () => {
  const editor = reviewing(proposal(1, [20, 22, ""]), proposal(2, [0, 15, ""]));
  editor.select({ from: 17, to: 17 });
  assert.equal(nearestProposal(editor.state)?.id, 2);
});
