// The buttons and menus around the editor.
import { undoDepth } from "@codemirror/commands";
import { button, element, group, option } from "./dom.js";
import { LANGUAGES } from "./languages.js";
import { proposalsOf } from "./overlay.js";
import { MOD, keysOf } from "./shortcuts.js";

export class Toolbar {
  constructor(actions, message) {
    const tool = (name, label, title, shortcut = name) => [
      name,
      button(label, shortcut ? `${title} (${keysOf(shortcut)})` : title, actions[name]),
    ];
    this.buttons = Object.fromEntries([
      tool("mask", "Mask", "Mask the selection"),
      tool("gap", "Insert gap", "Insert an empty gap at the cursor", "mask"),
      tool("fill", "Fill", "Fill every gap", "fillOrAccept"),
      tool("stop", "Stop", "Stop", "cancel"),
      tool("fix", "Fix bugs", "Find and repair a bug in the selection, or in all the code"),
      tool("docstrings", "Add docstrings", "Document the selected definitions, or all"),
      tool("proofread", "Proofread", "Mend spelling and grammar in the selection, or in all the text"),
      tool("rewrite", "Rewrite", "Write the selection again: as the instruction asks, or with words masked at random"),
      tool("accept", "Accept all", "Accept every edit", "fillOrAccept"),
      tool("reject", "Reject all", "Reject every edit", "cancel"),
      tool("retry", "Retry", "Run again with the next seed", null),
      tool("reserve", "Show weaker ideas", "Review the suggestions that were not convincing", null),
      tool("undo", "Undo", `Undo (${MOD}+Z)`, null),
    ]);
    this.shape = element(
      "select",
      { "aria-label": "Shape of new gaps", title: "Shape of new gaps" },
      option("", "Any shape"),
      ...["Word", "Sentence", "Paragraph", "Line", "Block"].map((name) => option(name.toLowerCase(), name)),
    );
    this.language = element(
      "select",
      { "aria-label": "Language", title: "Language", class: "lacuna-language", onchange: actions.languageChosen },
      option("", "Detect language"),
      ...Object.entries(LANGUAGES).map(([name, { label }]) => option(name, label)),
    );
    const { mask, gap, fill, stop, fix, docstrings, proofread, rewrite, accept, reject, retry, reserve, undo } =
      this.buttons;
    this.above = element(
      "div",
      { class: "lacuna-row" },
      group(mask, gap, this.shape),
      group(fill, stop),
      group(fix, docstrings, proofread, rewrite),
      this.language,
    );
    this.below = element("div", { class: "lacuna-row" }, message, group(reserve, accept, reject, retry, undo));
  }

  showDetected(language) {
    this.language.options[0].textContent = `${LANGUAGES[language]?.label ?? language} (detected)`;
  }

  update(state, { running, take, reserve }) {
    const reviewing = proposalsOf(state).length > 0;
    const enabled = {
      ...Object.fromEntries(["fill", "fix", "docstrings", "proofread", "rewrite"].map((job) => [job, !running])),
      mask: !state.selection.main.empty,
      stop: running,
      accept: reviewing,
      reject: reviewing,
      retry: reviewing && !running && take.job !== "fix" && take.job !== "proofread",
      undo: undoDepth(state) > 0,
    };
    for (const [name, isEnabled] of Object.entries(enabled)) this.buttons[name].disabled = !isEnabled;
    this.buttons.reserve.hidden = !reserve.length;
    this.buttons.accept.classList.toggle("lacuna-primary", reviewing);
    this.buttons.fill.classList.toggle("lacuna-primary", !reviewing);
  }
}
