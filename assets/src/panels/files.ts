// Opening, downloading and copying. The server decodes and encodes.
import { decodeFile, encodeFile, unifiedDiff } from "../api/client";
import type { Editor, Notify } from "../state/editor";
import type { Controls } from "../state/settings";
import { base64, replaceDocument, sourceOrText } from "../state/source";
import { messageOf } from "../state/wording";
import { consume, download, element } from "../view/dom";

const MOST_BYTES = 9_000_000;

const inPageTerms = (message: string) => message.replace("with --encoding", "under Job options, and open it again");

async function copy(text: string, message: string) {
  if (!navigator.clipboard) throw new Error("The browser allows copying only on localhost or HTTPS; use Download.");
  await navigator.clipboard.writeText(text);
  return message;
}

// `extension()` is for pasted text, which has no name.
export function fileActions(editor: Editor, notify: Notify, extension: () => string, controls: Controls) {
  const report = (work: Promise<string>) =>
    work.then(notify, (error: unknown) => notify(inPageTerms(messageOf(error)), "error"));
  const edited = () => ({ name: `draft.${extension()}`, ...sourceOrText(editor.state), text: editor.state.sliceDoc() });

  async function open(chosen: File) {
    const { name } = chosen;
    if (chosen.size > MOST_BYTES) throw new Error(`'${name}' is too large; open a text of at most about 2 MB.`);
    const content = base64(new Uint8Array(await chosen.arrayBuffer()));
    const file = { name, content, encoding: controls.encoding?.trim() || undefined };
    const { text, warning } = await decodeFile(file);
    const replaced = editor.state.doc.length ? " Undo brings back your earlier text." : "";
    replaceDocument(editor, text, file);
    return `${warning ? inPageTerms(warning) : `Opened ${name}.`}${replaced}`;
  }

  async function save() {
    const file = edited();
    download(await encodeFile(file), file.name);
    return `Downloaded ${file.name}.`;
  }

  async function copyDiff() {
    const diff = await unifiedDiff(edited());
    return diff ? copy(diff, "Copied the diff.") : "There is no diff yet; accept an edit first.";
  }

  const openFirst = async (files?: FileList | null) => files?.[0] && report(open(files[0]));
  const input = element("input", { type: "file", hidden: "", "aria-label": "File to open" });
  input.addEventListener("change", () => openFirst(input.files).then(() => (input.value = "")));

  const hasFile = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  function onDrop(event: DragEvent) {
    if (!hasFile(event)) return;
    // CodeMirror would insert the file as UTF-8.
    consume(event);
    openFirst(event.dataTransfer?.files);
  }
  document.body.addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
  document.body.addEventListener("drop", onDrop, { capture: true });

  return {
    input,
    open: () => input.click(),
    download: () => report(save()),
    copy: () => report(copy(editor.state.sliceDoc(), "Copied the text.")),
    copyDiff: () => report(copyDiff()),
  };
}
