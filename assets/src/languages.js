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
import { Compartment } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

// editor/languages.py reads no more than this.
export const SAMPLE_CHARACTERS = 8000;

const stream = (mode) => StreamLanguage.define(mode);

const EXTENSIONS = {
  prose: "txt",
  python: "py",
  javascript: "js",
  typescript: "ts",
  rust: "rs",
  kotlin: "kt",
  csharp: "cs",
  ruby: "rb",
  bash: "sh",
};

export const extensionOf = (language) => EXTENSIONS[language] ?? language;

export const LANGUAGES = {
  prose: { label: "Prose", support: EditorView.editorAttributes.of({ class: "lacuna-prose" }) },
  python: { label: "Python", support: [pythonLanguage, indentUnit.of("    ")] },
  javascript: { label: "JavaScript", support: jsxLanguage },
  typescript: { label: "TypeScript", support: typescriptLanguage },
  go: { label: "Go", support: [stream(go), indentUnit.of("\t")] },
  rust: { label: "Rust", support: stream(rust) },
  java: { label: "Java", support: stream(java) },
  kotlin: { label: "Kotlin", support: stream(kotlin) },
  c: { label: "C", support: stream(c) },
  cpp: { label: "C++", support: stream(cpp) },
  csharp: { label: "C#", support: stream(csharp) },
  ruby: { label: "Ruby", support: stream(ruby) },
  bash: { label: "Shell", support: stream(shell) },
  sql: { label: "SQL", support: stream(standardSQL) },
  html: { label: "HTML", support: stream(html) },
  xml: { label: "XML", support: stream(xml) },
  css: { label: "CSS", support: stream(css) },
  json: { label: "JSON", support: stream(json) },
  yaml: { label: "YAML", support: stream(yaml) },
};

const current = new Compartment();

export const highlighting = [current.of([]), syntaxHighlighting(classHighlighter)];

export function highlightAs(view, language) {
  const support = LANGUAGES[language]?.support ?? null;
  if (current.get(view.state) !== support) view.dispatch({ effects: current.reconfigure(support ?? []) });
}
