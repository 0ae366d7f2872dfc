// Other files that Fill may read beside this document.
import { changeDetails, details } from "../state/details";
import type { Editor } from "../state/editor";
import { notify } from "../state/status";
import { messageOf } from "../state/wording";
import { button, element, group } from "../view/dom";
import { readText } from "./reading";

// The server's limit is on each file. This one keeps a document small enough to save at every pause.
const MOST_FILES = 8;
const LONGEST_FILE = 200_000;

export class ContextFiles {
  private input = element("input", { type: "file", multiple: "", hidden: "", "aria-label": "Files as context" });
  private list = group();
  readonly dom = element(
    "div",
    { class: "lacuna-row lacuna-context" },
    button("Add files as context", "Other files that Fill may read", () => this.input.click()),
    this.list,
    element(
      "span",
      { class: "lacuna-note" },
      "Or drop them here. Fill reads their definitions, or their nearest passages.",
    ),
    this.input,
  );
  private shown?: unknown;

  // `documentId()` tells whether another document has come on show while a file was read.
  constructor(
    private editor: Editor,
    private documentId: () => string,
  ) {
    this.input.addEventListener("change", () =>
      this.add([...(this.input.files ?? [])]).then(() => (this.input.value = "")),
    );
  }

  async add(files: File[]) {
    const id = this.documentId();
    try {
      for (const file of files) {
        const { text } = await readText(file, LONGEST_FILE);
        if (id !== this.documentId()) return;
        const others = this.files.filter(({ filename }) => filename !== file.name);
        if (text.length > LONGEST_FILE)
          throw new Error(`'${file.name}' is too long for context; give at most 200,000 characters.`);
        if (others.length >= MOST_FILES)
          throw new Error(`A document takes ${MOST_FILES} files as context; remove one first.`);
        changeDetails(this.editor, { context: [...others, { filename: file.name, text }] });
        notify(this.editor, `Fill also reads ${this.files.map(({ filename }) => filename).join(", ")}.`);
      }
    } catch (error) {
      notify(this.editor, messageOf(error), "error");
    }
  }

  update() {
    const { files } = this;
    if (files === this.shown) return;
    this.shown = files;
    const remove = (gone: unknown) => changeDetails(this.editor, { context: files.filter((file) => file !== gone) });
    this.list.replaceChildren(
      ...files.map((file) =>
        button(`${file.filename} ✕`, "Remove it", () => remove(file), { "aria-label": `Remove ${file.filename}` }),
      ),
    );
  }

  private get files() {
    return this.editor.state.field(details).context;
  }
}
