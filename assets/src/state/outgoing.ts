// A document as it leaves the page. Its kind is that of its file, whatever it is called now.
import type { EditorState } from "@codemirror/state";
import type { EditedFile, SourceFile } from "../api/types";
import { details } from "./details";
import { formOf, isNotebook, keptBreaks, showsJson, sourceFile, sourceOrText } from "./source";

// The ".2" of "notes v1.2" is none.
const extensionOf = (name: string) => /\.\d*[a-z]\w*$/i.exec(name)?.[0] ?? "";

// `usual` is the extension for text that came from no file.
export function downloadName(state: EditorState, usual: string) {
  const file = state.field(sourceFile);
  const name = state.field(details).name.trim() || file?.name || "draft";
  const [given, own] = [extensionOf(name), file?.name ? extensionOf(file.name) : `.${usual}`];
  // Under the wrong one of these names, a download could replace a notebook with its script, or the reverse.
  const misleads = isNotebook(file) ? !isNotebook({ name }) : isNotebook({ name }) && !showsJson(state);
  return misleads ? name + (own || ".txt") : given ? name : name + own;
}

// What the server needs to write the file, or its diff. Pasted text goes by its `name`.
export function editedFile(state: EditorState, name: string, file = sourceOrText(state)): EditedFile {
  const { content, encoding, as_utf8 } = file;
  return {
    name: file.name ?? name,
    content,
    encoding,
    as_utf8,
    text: state.sliceDoc(),
    kept_breaks: keptBreaks(state),
  };
}

// The whole file, if the page can write it without the server.
export function writtenHere(state: EditorState, file: SourceFile) {
  const form = formOf(file);
  if (isNotebook(file) || form?.encoding !== "utf-8" || form.line_ends.length > 1) return undefined;
  return (form.has_mark ? "\ufeff" : "") + state.sliceDoc().replaceAll("\n", form.line_ends[0] ?? "\n");
}
