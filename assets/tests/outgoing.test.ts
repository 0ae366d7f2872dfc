import assert from "node:assert/strict";
import { test } from "node:test";
import { contentWith, stateOf } from "../src/state/document";
import { downloadName, writtenHere } from "../src/state/outgoing";

const FORM = { encoding: "utf-8", has_mark: false, line_ends: ["\r\n"] };
const fileNamed = (name: string) => ({ name, content: "", form: FORM });

test("a download's name keeps its file's kind", () => {
  const cases: [file: string, name: string, wanted: string, text?: string][] = [
    ["a.ipynb", "", "a.ipynb"],
    ["a.ipynb", "prices v1.2", "prices v1.2.ipynb"],
    ["a.ipynb", "b.py", "b.py.ipynb"],
    ["a.ipynb", "b.IPYNB", "b.IPYNB"],
    ["a.py", "b.ipynb", "b.ipynb.py"],
    ["a.h", "b", "b.h"],
    ["a.txt", "b.md", "b.md"],
    ["ls.1", "ls.1", "ls.1"],
    ["", "", "draft.py"],
    ["", "b.ipynb", "b.ipynb.py"],
    ["", "b.ipynb", "b.ipynb", '{"cells": []}'],
  ];
  for (const [file, name, wanted, text = "x = 1"] of cases)
    assert.equal(downloadName(stateOf(contentWith(text, { name }, file ? fileNamed(file) : null)), "py"), wanted);
});

test("the page never writes a notebook itself", () => {
  const state = stateOf(contentWith("one\n"));
  const files = [fileNamed("a.py"), fileNamed("a.ipynb"), { ...fileNamed("a.ipynb"), as_utf8: true }];
  assert.deepEqual(
    files.map((file) => writtenHere(state, file)),
    ["one\r\n", undefined, undefined],
  );
});
