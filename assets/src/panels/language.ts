// The language menu, and the detection that stands in while nothing is chosen.
import type { EditorView } from "@codemirror/view";
import { detectLanguage } from "../api/client";
import type { Language } from "../api/types";
import { sourceFile } from "../state/source";
import { option, select } from "../view/dom";
import { highlightAs } from "../view/highlighting";

const DETECT_AFTER_MILLISECONDS = 250;
// The server reads no more than this.
const SAMPLE_CHARACTERS = 8000;

export class LanguageMenu {
  private automatic = option("", "Detect language");
  readonly dom = select(
    "Language",
    { title: "Language", class: "lacuna-language", onchange: () => this.highlight() },
    this.automatic,
    ...this.languages.map(({ name, label }) => option(name, label)),
  );
  private detected = "prose";
  private timer?: number;

  constructor(
    private view: EditorView,
    private languages: Language[],
  ) {}

  // For a request. Only the page knows an opened file's name, which says more than its text.
  get known() {
    return this.dom.value || (this.fileName ? this.detected : undefined);
  }

  get extension() {
    return this.described(this.dom.value || this.detected).extension;
  }

  detectSoon(atOnce: boolean) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.detect(), atOnce ? 0 : DETECT_AFTER_MILLISECONDS);
  }

  private get fileName() {
    return this.view.state.field(sourceFile)?.name;
  }

  private described(name: string) {
    return this.languages.find((language) => language.name === name) ?? { label: name, extension: name };
  }

  private async detect() {
    const sample = this.view.state.sliceDoc(0, SAMPLE_CHARACTERS).toWellFormed();
    // The colours keep their language if the server is away.
    this.detected = await detectLanguage(sample, this.fileName).catch(() => this.detected);
    this.automatic.textContent = `${this.described(this.detected).label} (detected)`;
    this.highlight();
  }

  private highlight() {
    highlightAs(this.view, this.dom.value || this.detected);
  }
}
