import assert from "node:assert/strict";
import { test } from "node:test";
import { undo, undoDepth } from "@codemirror/commands";
import { draftOf, restoreDraft } from "../src/state/draft";
import { gapsOf, toggleMask } from "../src/state/gaps";
import { base64, replaceDocument, sourceFile } from "../src/state/source";
import { TestEditor, asSent, forSeeds } from "./support";

const FILE = { name: "a.txt", content: "b25lDQo=", encoding: "utf-8" };

test("any document comes back from its draft with its gaps and its file, and cannot be undone away", () =>
  forSeeds(300, (random) => {
    const editor = new TestEditor();
    replaceDocument(editor, random.text(["a", "🦊", '"', "\n", "[[gap]]"], 30), random.upTo(1) ? FILE : null);
    for (const shape of ["word", undefined, "line"]) {
      editor.select(random.span(editor.text));
      toggleMask(editor, shape);
    }
    const restored = new TestEditor();
    restoreDraft(restored, JSON.parse(JSON.stringify(draftOf(editor.state, ""))));
    const contents = ({ text, state }: TestEditor) => asSent([text, gapsOf(state), state.field(sourceFile)]);
    assert.deepEqual(contents(restored), contents(editor));
    assert.equal(undoDepth(restored.state), 0);
  }));

test("a version 1 draft is stored again as it was", () => {
  const masks = '[{"from":4,"to":7},{"from":0,"to":3,"shape":"word"}]';
  for (const file of [FILE, { content: FILE.content }, null]) {
    const stored = `{"version":1,"text":"one two","masks":${masks},"language":"go","file":${JSON.stringify(file)}}`;
    const editor = new TestEditor();
    restoreDraft(editor, JSON.parse(stored));
    assert.equal(JSON.stringify(draftOf(editor.state, "go")), stored);
  }
});

test("a later version is refused before anything changes", () => {
  const editor = new TestEditor();
  assert.throws(() => restoreDraft(editor, { ...draftOf(new TestEditor("new").state, ""), version: 2 }), /newer/);
  assert.equal(editor.text, "");
});

test("the file is forgotten when all its text is replaced, and undo brings it back", () => {
  const editor = new TestEditor();
  replaceDocument(editor, "one\n", FILE);
  editor.dispatch({ changes: { from: 0, to: 4, insert: "other" } });
  assert.equal(editor.state.field(sourceFile), null);
  undo(editor);
  assert.deepEqual([editor.text, editor.state.field(sourceFile)], ["one\n", FILE]);
});

test("a file longer than one chunk keeps every byte", () => {
  const bytes = Uint8Array.from({ length: 20_000 }, (_, index) => index * 7);
  assert.equal(base64(bytes), Buffer.from(bytes).toString("base64"));
});
