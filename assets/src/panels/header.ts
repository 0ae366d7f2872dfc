// The title, the file buttons and the examples.
import { type Action, button, element, group } from "../view/dom";
import { EXAMPLES, type Example } from "./examples";
import { keysOf } from "./shortcuts";

type Actions = Record<"open" | "download" | "copy" | "copyDiff" | "shortcuts", Action>;

const DIFF_TITLE = "Copy the changes since the file was opened, or since the first accepted edit";
const quiet = (label: string, title: string, action: Action) => button(label, title, action, { class: "lacuna-quiet" });

export const header = (actions: Actions, runExample: (example: Example) => void, ...model: Node[]) =>
  element(
    "header",
    { class: "lacuna-row" },
    element("h1", {}, "Lacuna"),
    group(
      quiet("Open", `Open a file, or drop one here (${keysOf("open")})`, actions.open),
      quiet("Download", `Download the text (${keysOf("download")})`, actions.download),
      quiet("Copy", "Copy the text", actions.copy),
      quiet("Copy diff", DIFF_TITLE, actions.copyDiff),
      quiet("Shortcuts", `Keyboard shortcuts (${keysOf("shortcuts")})`, actions.shortcuts),
    ),
    group(
      element("span", { class: "lacuna-note" }, "Try"),
      ...EXAMPLES.map((example) => quiet(example.label, "Load an example and run it", () => runExample(example))),
    ),
    ...model,
  );
