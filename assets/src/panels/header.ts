// The title, the document's name and the File menu.
import type { EditorState } from "@codemirror/state";
import { sourceFile } from "../state/source";
import { type Action, button, element } from "../view/dom";
import { menu, menuHeading } from "../view/layers";
import { keysOf } from "./shortcuts";

type Actions = Record<
  "create" | "open" | "reread" | "download" | "copy" | "copyDiff" | "versions" | "shortcuts",
  Action
>;

const DIFF_TITLE = "Copy the changes since the file was opened, or since the first accepted edit";

export function header(actions: Actions, examples: Node[], title: Node, ...status: Node[]) {
  const reread = button("Read in another encoding", "Open this file again, as a new document", actions.reread);
  const files = menu(
    "File",
    "Files, versions and examples",
    button("New", "Start an empty document", actions.create),
    button("Open", `Open a file, or drop one here (${keysOf("open")})`, actions.open),
    reread,
    button("Download", `Download the text (${keysOf("download")})`, actions.download),
    button("Copy", "Copy the text", actions.copy),
    button("Copy diff", DIFF_TITLE, actions.copyDiff),
    button("Earlier versions", "Go back to an earlier text", actions.versions),
    menuHeading("Examples"),
    ...examples,
    menuHeading("Help"),
    button("Shortcuts", `Keyboard shortcuts (${keysOf("shortcuts")})`, actions.shortcuts),
  );
  return {
    dom: element("header", { class: "lacuna-row lacuna-header" }, element("h1", {}, "Lacuna"), title, files, ...status),
    update: (state: EditorState) => void (reread.hidden = !state.field(sourceFile)?.name),
  };
}
