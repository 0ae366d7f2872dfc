// Keeps the draft in the browser. docs/editor.md gives the format.
import { Transaction } from "@codemirror/state";
import { origin, setOrigin } from "./files.js";
import { addMask, masksOf } from "./gaps.js";

const KEY = "lacuna.draft";
const VERSION = 1;
const SAVE_AFTER_MILLISECONDS = 300;

export class Draft {
  #timer = null;
  #isSafe = true;
  #mayWrite = true;

  // `language` is the menu whose choice is kept with the text.
  constructor(view, language, say) {
    Object.assign(this, { view, language, say });
    addEventListener("pagehide", () => this.#flush());
    addEventListener("beforeunload", (event) => {
      this.#flush();
      if (!this.#isSafe && view.state.doc.length) event.preventDefault();
    });
    // Another tab's draft has taken the place of this one, which now lasts only as long as its tab.
    addEventListener("storage", ({ key }) => key === KEY && (this.#isSafe = false));
  }

  restore() {
    try {
      const stored = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
      if (!stored) return;
      const { version, text, masks, language, file } = JSON.parse(stored);
      if (version !== VERSION) throw new Error("it is from a newer Lacuna");
      const effects = [...masks.map((mask) => addMask.of(mask)), setOrigin.of(file)];
      this.view.dispatch({
        changes: { from: 0, insert: text },
        effects,
        annotations: Transaction.addToHistory.of(false),
      });
      this.language.value = language;
      clearTimeout(this.#timer);
      this.#timer = null;
    } catch (error) {
      this.#mayWrite = this.#isSafe = false;
      this.say(
        `The stored draft cannot be opened (${error.message}) and is left alone; download what you write here.`,
        "error",
      );
    }
  }

  saveSoon() {
    this.#timer ??= setTimeout(() => this.#flush(), SAVE_AFTER_MILLISECONDS);
  }

  #flush() {
    if (this.#timer === null || !this.#mayWrite) return;
    clearTimeout(this.#timer);
    this.#timer = null;
    const { state } = this.view;
    const draft = {
      version: VERSION,
      text: state.doc.toString(),
      masks: masksOf(state),
      language: this.language.value,
      file: state.field(origin),
    };
    try {
      // The tab's own copy survives a reload even when another tab has saved since.
      for (const storage of [localStorage, sessionStorage]) storage.setItem(KEY, JSON.stringify(draft));
      this.#isSafe = true;
    } catch {
      if (this.#isSafe) this.say("The browser has no room to keep this draft; download it before you leave.", "error");
      this.#isSafe = false;
    }
  }
}
