// Syntax highlighting, keyed by the server's language names.
import { jsxLanguage, typescriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import { StreamLanguage, indentUnit, syntaxHighlighting } from "@codemirror/language";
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
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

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

export function highlightAs(view: EditorView, language: string) {
  const support = SUPPORT[language] ?? PLAIN;
  if (current.get(view.state) !== support) view.dispatch({ effects: current.reconfigure(support) });
}
