// Keeps the draft in the browser's storage.
import { type Draft, draftOf, restoreDraft } from "../state/draft";
import type { Editor, Notify } from "../state/editor";
import { messageOf } from "../state/wording";

const KEY = "lacuna.draft";
const SAVE_AFTER_MILLISECONDS = 300;

export class Autosave {
  private timer?: number;
  private isSafe = true;
  private mayWrite = true;

  constructor(
    private editor: Editor,
    private language: HTMLSelectElement,
    private notify: Notify,
  ) {
    language.addEventListener("change", () => this.saveSoon());
    addEventListener("pagehide", () => this.flush());
    addEventListener("beforeunload", (event) => {
      this.flush();
      if (!this.isSafe && editor.state.doc.length) event.preventDefault();
    });
    // Another tab's draft has taken the place of this one, which now lasts only as long as its tab.
    addEventListener("storage", ({ key }) => key === KEY && (this.isSafe = false));
  }

  restore() {
    try {
      const stored = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
      if (!stored) return;
      const draft: Draft = JSON.parse(stored);
      restoreDraft(this.editor, draft);
      this.language.value = draft.language;
      this.cancelSave();
    } catch (error) {
      this.mayWrite = this.isSafe = false;
      const problem = `The stored draft cannot be opened (${messageOf(error)}) and is left alone`;
      this.notify(`${problem}; download what you write here.`, "error");
    }
  }

  saveSoon() {
    this.timer ??= setTimeout(() => this.flush(), SAVE_AFTER_MILLISECONDS);
  }

  private cancelSave() {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private flush() {
    if (this.timer === undefined || !this.mayWrite) return;
    this.cancelSave();
    const draft = JSON.stringify(draftOf(this.editor.state, this.language.value));
    try {
      // The tab's own copy survives a reload even when another tab has saved since.
      for (const storage of [localStorage, sessionStorage]) storage.setItem(KEY, draft);
      this.isSafe = true;
    } catch {
      if (this.isSafe)
        this.notify("The browser has no room to keep this draft; download it before you leave.", "error");
      this.isSafe = false;
    }
  }
}
