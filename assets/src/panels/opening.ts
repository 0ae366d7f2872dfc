// Opening a file, as a new document. The server decodes it.
import { Transaction } from "@codemirror/state";
import { decodeFile } from "../api/client";
import type { SourceFile } from "../api/types";
import { contentWith } from "../state/document";
import { isNotebook, setSourceFile, sourceFile, withOwnBreaks } from "../state/source";
import { notify } from "../state/status";
import { messageOf } from "../state/wording";
import type { Workspace } from "../state/workspace";
import { closest, consume, element, option, row } from "../view/dom";
import { labelled } from "../view/fields";
import { dialog } from "../view/layers";
import { readBytes } from "./reading";

const ENCODINGS = "utf-8 utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 gbk big5 shift_jis euc-kr koi8-r";

export class Opening {
  readonly input = element("input", { type: "file", hidden: "", "aria-label": "File to open" });
  private encoding = element("input", { type: "text", list: "lacuna-encodings", required: "", autofocus: "" });
  private form = element(
    "form",
    { method: "dialog" },
    row(labelled("Encoding", this.encoding, "Such as cp1251 or shift_jis."), element("button", {}, "Read the file")),
    element("datalist", { id: "lacuna-encodings" }, ...ENCODINGS.split(" ").map((name) => option(name, name))),
  );
  readonly dialog = dialog("Read in another encoding", this.form);
  private asked = new WeakSet<SourceFile>();

  // Of several files that are dropped on the text, the first opens and the others become its context.
  constructor(
    private workspace: Workspace,
    private addContext: (files: File[]) => Promise<void>,
  ) {
    this.input.addEventListener("change", () => this.openFirst(this.input.files).then(() => (this.input.value = "")));
    const hasFile = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
    const onDrop = (event: DragEvent) => {
      if (!hasFile(event)) return;
      // CodeMirror would insert the file as UTF-8.
      consume(event);
      const files = event.dataTransfer?.files;
      if (closest(event, ".lacuna-options, .lacuna-options-opener")) addContext([...(files ?? [])]);
      else this.openFirst(files);
    };
    document.body.addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
    document.body.addEventListener("drop", onDrop, { capture: true });
  }

  chooseEncoding(file = this.workspace.state.field(sourceFile)) {
    if (!file) return;
    this.form.onsubmit = () =>
      void this.open({ name: file.name, content: file.content, encoding: this.encoding.value.trim() });
    this.dialog.showModal();
  }

  // For when the server is back.
  askAgain() {
    this.asked = new WeakSet();
  }

  // A version 1 draft did not store its file's form, nor every later one the cells that a notebook does not show.
  async update() {
    const { workspace } = this;
    const file = workspace.state.field(sourceFile);
    const isKnown = isNotebook(file) ? file?.form?.unshown !== undefined : file?.form;
    if (!file?.name || isKnown || this.asked.has(file)) return;
    this.asked.add(file);
    const { form } = await decodeFile(file).catch(() => ({ form: undefined }));
    if (form && file === workspace.state.field(sourceFile))
      workspace.dispatch({
        effects: setSourceFile.of({ ...file, form }),
        annotations: Transaction.addToHistory.of(false),
      });
  }

  private async openFirst(files?: FileList | null) {
    const [chosen, ...others] = files ?? [];
    if (!chosen) return;
    try {
      const { id } = this.workspace;
      await this.open(await readBytes(chosen));
      if (id !== this.workspace.id) await this.addContext(others);
    } catch (error) {
      notify(this.workspace, messageOf(error), "error");
    }
  }

  private async open(file: SourceFile) {
    const offer = { label: "Choose encoding", action: () => this.chooseEncoding(file) };
    try {
      const { text, warning, form } = await decodeFile(file);
      if (isNotebook(file) && !text)
        throw new Error(`'${file.name}' has no cell that Lacuna can edit. ${form.unshown || "Add one in Jupyter."}`);
      this.workspace.create(contentWith(text, { name: file.name }, withOwnBreaks({ ...file, form }, text)));
      if (warning) notify(this.workspace, warning, "warning", offer);
      else notify(this.workspace, `Opened ${file.name}.`);
    } catch (error) {
      notify(this.workspace, messageOf(error), "error", /encoding/.test(messageOf(error)) ? offer : undefined);
    }
  }
}
