// The language menu, and the detection that stands in while nothing is chosen.
import type { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { detectLanguage } from "../api/client";
import type { Language } from "../api/types";
import { details } from "../state/details";
import { sourceFile } from "../state/source";
import { option, select, setText } from "../view/dom";
import { bind } from "../view/fields";
import { highlightAs } from "../view/highlighting";

const DETECT_AFTER_MILLISECONDS = 250;
// The server reads no more than this.
const SAMPLE_CHARACTERS = 8000;

export class LanguageMenu {
  private automatic = option("", "");
  readonly dom = select(
    "Language",
    { title: "Language", class: "lacuna-language" },
    this.automatic,
    ...this.languages.map(({ name, label }) => option(name, label)),
  );
  private refresh = bind(this.view, this.dom, "language");
  private detected?: string;
  private seen?: Text;
  private timer?: number;

  constructor(
    private view: EditorView,
    private languages: Language[],
    private onDetected: () => void,
  ) {}

  get current() {
    return this.described(this.view.state.field(details).language || this.detected || "prose");
  }

  forget() {
    this.detected = this.seen = undefined;
  }

  // For when the server is back.
  detectAgain() {
    this.seen = undefined;
  }

  update() {
    const { doc } = this.view.state;
    this.refresh();
    setText(this.automatic, this.detected ? `${this.described(this.detected).label} (detected)` : "Detect language");
    // Not while the editor is updating.
    queueMicrotask(() => highlightAs(this.view, this.current.name));
    if (doc === this.seen) return;
    clearTimeout(this.timer);
    if (doc.length) this.timer = setTimeout(() => this.detect(doc), this.seen?.length ? DETECT_AFTER_MILLISECONDS : 0);
    this.seen = doc;
  }

  private described(name: string): Language {
    return (
      this.languages.find((language) => language.name === name) ?? {
        name,
        label: name,
        extension: name,
        is_prose: false,
      }
    );
  }

  private async detect(doc: Text) {
    const sample = doc.sliceString(0, SAMPLE_CHARACTERS).toWellFormed();
    // The colours keep their language if the server is away.
    const found = await detectLanguage(sample, this.view.state.field(sourceFile)?.name).catch(() => this.detected);
    if (doc !== this.seen) return;
    this.detected = found;
    this.onDetected();
  }
}
