// The file that the text came from. Its own bytes stay in the page, so that a download has the form that it came in.
import {
  ChangeDesc,
  ChangeSet,
  EditorState,
  StateEffect,
  StateField,
  type Text,
  type Transaction,
} from "@codemirror/state";
import type { SourceFile } from "../api/types";
import type { Hunk } from "./diff";
import { undoable } from "./editor";
import { replacesAll } from "./spans";

export const setSourceFile = StateEffect.define<SourceFile | null>();

// By the name that the file was opened under, which renaming its document does not change.
export const isNotebook = (file: { name?: string } | null) => /\.ipynb$/i.test(file?.name ?? "");

const ENCODINGS: [RegExp, string][] = [
  [/^cp(?=125)/, "Windows-"],
  [/^utf-(\d+)-?/, "UTF-$1"],
  [/^iso8859/, "ISO-8859"],
];
const LINE_ENDS: Record<string, string> = { "\n": "LF", "\r\n": "CRLF", "\r": "CR" };

// The editor holds only LF. In a file with mixed line ends, each break is followed through every change, so that it
// gets its own end back. `breaks` is a ChangeDesc over a text with one character for each break.
function breaksOf({ breaks }: SourceFile, doc: Text) {
  const known = breaks && ChangeDesc.fromJSON(breaks);
  return known?.newLength === doc.lines - 1 ? known : undefined;
}

export const withOwnBreaks = (file: SourceFile, text: string): SourceFile =>
  (file.form?.line_ends.length ?? 0) > 1
    ? {
        ...file,
        breaks: ChangeSet.empty(text.match(/\r\n?|\n/g)?.length ?? 0)
          .desc.toJSON()
          .slice(),
      }
    : file;

function withBreaksMoved(file: SourceFile, { changes, startState: { doc } }: Transaction): SourceFile {
  const [known, changed]: [ChangeDesc | undefined, Hunk[]] = [breaksOf(file, doc), []];
  if (!known) return file;
  changes.iterChanges((from, to, _from, _to, { lines }) =>
    changed.push({ from: doc.lineAt(from).number - 1, to: doc.lineAt(to).number - 1, insert: "_".repeat(lines - 1) }),
  );
  const step = ChangeSet.of(changed, doc.lines - 1);
  return step.empty ? file : { ...file, breaks: [...known.composeDesc(step.desc).toJSON()] };
}

// Each run of breaks that is still the file's: its number there, its number now, and its length.
export function keptBreaks(state: EditorState) {
  const [file, kept]: [SourceFile | null, number[][]] = [state.field(sourceFile), []];
  if (file) breaksOf(file, state.doc)?.iterGaps((old, now, count) => kept.push([old, now, count]));
  return kept;
}

// Pasted text gets one with no name, from just before its first accepted edit.
export const sourceFile = StateField.define<SourceFile | null>({
  create: () => null,
  update: (before, transaction) =>
    transaction.effects.reduce(
      (value, effect) => (effect.is(setSourceFile) ? effect.value : value),
      before && transaction.docChanged ? withBreaksMoved(before, transaction) : before,
    ),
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
  return file?.as_utf8 ? { encoding: "utf-8", has_mark: false, line_ends: form?.line_ends.slice(0, 1) ?? [] } : form;
}

export function formName(file: SourceFile | null) {
  const form = formOf(file);
  if (!form) return "";
  const encoding = `${encodingName(form.encoding)}${form.has_mark ? " with BOM" : ""}`;
  const lineEnds = form.line_ends.map((end) => LINE_ENDS[end]).join(" and ") || "LF";
  return isNotebook(file) ? `Notebook · ${encoding}` : `${encoding} · ${lineEnds}`;
}

export const showsJson = ({ doc }: EditorState) => /^\s*\{/.test(doc.sliceString(0, 100));

// Where the text is a notebook's JSON, every cell is on show.
export const unshownCells = (state: EditorState) => (!showsJson(state) && state.field(sourceFile)?.form?.unshown) || "";
