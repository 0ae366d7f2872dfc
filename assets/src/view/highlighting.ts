// Syntax highlighting, keyed by the server's language names.
import { jsxLanguage, typescriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import { StreamLanguage, indentUnit, language, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { c, cpp, csharp, java, kotlin } from "@codemirror/legacy-modes/mode/clike";
import { css } from "@codemirror/legacy-modes/mode/css";
import { go } from "@codemirror/legacy-modes/mode/go";
import { json } from "@codemirror/legacy-modes/mode/javascript";
import { ruby } from "@codemirror/legacy-modes/mode/ruby";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import { html, xml } from "@codemirror/legacy-modes/mode/xml";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import { Compartment, type EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { classHighlighter, highlightTree } from "@lezer/highlight";
import type { Span } from "../state/spans";

const PLAIN: Extension = [];
const SUPPORT: Record<string, Extension> = {
  prose: EditorView.editorAttributes.of({ class: "lacuna-prose" }),
  python: [pythonLanguage, indentUnit.of("    ")],
  javascript: jsxLanguage,
  typescript: typescriptLanguage,
  go: [StreamLanguage.define(go), indentUnit.of("\t")],
};
const MODES = { rust, java, kotlin, c, cpp, csharp, ruby, bash: shell, sql: standardSQL, html, xml, css, json, yaml };
for (const [name, mode] of Object.entries(MODES)) SUPPORT[name] = StreamLanguage.define(mode);

const current = new Compartment();

export const highlighting = [current.of(PLAIN), syntaxHighlighting(classHighlighter)];

export function highlightAs(view: EditorView, name: string) {
  const support = SUPPORT[name] ?? PLAIN;
  if (current.get(view.state) !== support) view.dispatch({ effects: current.reconfigure(support) });
}

export type Colour = Span & { classes: string };
const AROUND_CHARACTERS = 2000;

// The colours that a text would have in a span's place, in that text's offsets. Its own lines are parsed, with the
// whole of a string or a comment that it is in.
export function coloursOf(state: EditorState, { from, to, text }: Span & { text: string }) {
  const colours: Colour[] = [];
  const parser = state.facet(language)?.parser;
  if (!parser) return colours;
  const node = syntaxTree(state).resolveInner(from);
  const quoted = /string|comment/i.test(node.name) ? node : { from, to };
  const start = Math.max(state.doc.lineAt(quoted.from).from, from - AROUND_CHARACTERS);
  const end = Math.min(state.doc.lineAt(Math.max(to, quoted.to)).to, to + AROUND_CHARACTERS);
  const lead = from - start;
  const tree = parser.parse(state.sliceDoc(start, from) + text + state.sliceDoc(to, end));
  const add = (from: number, to: number, classes: string) =>
    colours.push({ from: from - lead, to: to - lead, classes });
  highlightTree(tree, classHighlighter, add, lead, lead + text.length);
  return colours;
}
