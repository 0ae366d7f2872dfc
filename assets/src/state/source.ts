// The file that the text came from. Its own bytes stay in the page, so that a download has the form that it came in.
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import type { SourceFile } from "../api/types";
import { undoable } from "./editor";
import { replacesAll } from "./spans";

export const setSourceFile = StateEffect.define<SourceFile | null>();

const ENCODINGS: [RegExp, string][] = [
  [/^cp(?=125)/, "Windows-"],
  [/^utf-(\d+)-?/, "UTF-$1"],
  [/^iso8859/, "ISO-8859"],
];
const LINE_ENDS: Record<string, string> = { "\n": "LF", "\r\n": "CRLF", "\r": "CR" };

// Pasted text gets one with no name, from just before its first accepted edit.
export const sourceFile = StateField.define<SourceFile | null>({
  create: () => null,
  update: (before, { effects }) =>
    effects.reduce((value, effect) => (effect.is(setSourceFile) ? effect.value : value), before),
});

export function base64(bytes: Uint8Array) {
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192)
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  return btoa(binary);
}

export const sourceOrText = (state: EditorState): SourceFile =>
  state.field(sourceFile) ?? { content: base64(new TextEncoder().encode(state.doc.toString())), encoding: "utf-8" };

export const sourceState = [
  sourceFile,
  undoable(sourceFile, setSourceFile),
  EditorState.transactionExtender.of((transaction) => {
    const { effects, changes, startState } = transaction;
    const known = startState.field(sourceFile);
    if (effects.some((effect) => effect.is(setSourceFile))) return null;
    if (transaction.isUserEvent("input.accept"))
      return known ? null : { effects: setSourceFile.of(sourceOrText(startState)) };
    // A file stays the same file whatever is pasted into it. Pasted text is another text.
    return known && !known.name && replacesAll(changes) ? { effects: setSourceFile.of(null) } : null;
  }),
];

export const encodingName = (codec: string) =>
  ENCODINGS.reduce((name, [pattern, written]) => name.replace(pattern, written), codec).replace(/(le|be)$/, (order) =>
    order.toUpperCase(),
  );

// The form that a download will have. That of a file from a version 1 draft is unknown until the server is asked.
export function formOf(file: SourceFile | null) {
  const form = file?.name ? file.form : { encoding: "utf-8", has_mark: false, line_ends: [] };
  return form && file?.as_utf8 ? { encoding: "utf-8", has_mark: false, line_ends: form.line_ends.slice(0, 1) } : form;
}

export function formName(file: SourceFile | null) {
  const form = formOf(file);
  if (!form) return "";
  const lineEnds = form.line_ends.map((end) => LINE_ENDS[end]).join(" and ") || "LF";
  return `${encodingName(form.encoding)}${form.has_mark ? " with BOM" : ""} · ${lineEnds}`;
}
