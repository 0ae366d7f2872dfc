// The buttons and menus above the editor.
import { undoDepth } from "@codemirror/commands";
import { button, element } from "./dom.js";
import { proposalsOf } from "./fills.js";
import { LANGUAGES } from "./languages.js";

export const MOD = /Mac|iP(hone|ad)/.test(navigator.platform) ? "⌘" : "Ctrl";

const option = (value, label) => element("option", { value }, label);

export class Toolbar {
  constructor(actions) {
    this.buttons = {
      mask: button("Mask", `Mask the selection (${MOD}+E)`, actions.mask),
      gap: button("Insert gap", `Insert an empty gap at the cursor (${MOD}+E)`, actions.gap),
      fill: button("Fill", `Fill every gap (${MOD}+Enter)`, actions.fill, { class: "lacuna-primary" }),
      stop: button("Stop", "Stop (Esc)", actions.stop),
      accept: button("Accept", `Accept every fill (${MOD}+Enter)`, actions.accept),
      reject: button("Reject", "Reject every fill (Esc)", actions.reject),
      retry: button("Retry", "Fill again with the next seed", actions.retry),
      undo: button("Undo", `Undo (${MOD}+Z)`, actions.undo),
    };
    this.shape = element(
      "select",
      { "aria-label": "Shape of new gaps", title: "Shape of new gaps" },
      option("", "Any shape"),
      ...["Word", "Sentence", "Paragraph", "Line", "Block"].map((name) => option(name.toLowerCase(), name)),
    );
    this.language = element(
      "select",
      { "aria-label": "Language", title: "Language", class: "lacuna-language", onchange: actions.highlight },
      option("", "Detect language"),
      ...Object.entries(LANGUAGES).map(([name, { label }]) => option(name, label)),
    );
    const { mask, gap, fill, stop, accept, reject, retry, undo } = this.buttons;
    const group = (...children) => element("div", { class: "lacuna-group" }, ...children);
    this.dom = element(
      "div",
      { class: "lacuna-toolbar" },
      group(mask, gap, this.shape),
      group(fill, stop),
      group(accept, reject, retry, undo),
      this.language,
    );
  }

  showDetected(language) {
    this.language.options[0].textContent = `${LANGUAGES[language]?.label ?? language} (detected)`;
  }

  update(state, running) {
    const reviewing = proposalsOf(state).length > 0;
    const enabled = {
      mask: !state.selection.main.empty,
      fill: !running && !reviewing,
      stop: running,
      accept: reviewing,
      reject: reviewing,
      retry: reviewing,
      undo: undoDepth(state) > 0,
    };
    for (const [name, isEnabled] of Object.entries(enabled)) this.buttons[name].disabled = !isEnabled;
    this.buttons.accept.classList.toggle("lacuna-primary", reviewing);
    this.buttons.fill.classList.toggle("lacuna-primary", !reviewing);
  }
}
