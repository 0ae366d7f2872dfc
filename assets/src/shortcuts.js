// Every shortcut, and the sheet that lists them.
import { button, element } from "./dom.js";

const IS_MAC = /Mac|iP(hone|ad)/.test(navigator.platform);
export const MOD = IS_MAC ? "⌘" : "Ctrl";

const SHORTCUTS = {
  mask: ["Mod+E", "Mask the selection; with none, insert or lift a gap"],
  fillOrAccept: ["Mod+Enter", "Fill, or accept every edit"],
  cancel: ["Escape", "Stop, or reject every edit"],
  fix: ["Alt+Shift+B", "Fix bugs"],
  docstrings: ["Alt+Shift+D", "Add docstrings"],
  proofread: ["Alt+Shift+P", "Proofread"],
  rewrite: ["Alt+Shift+W", "Rewrite"],
  instruct: ["Alt+Shift+H", "Type an instruction or a hint"],
  acceptOne: ["Alt+Shift+A", "Accept the edit nearest the cursor"],
  rejectOne: ["Alt+Shift+X", "Reject that edit"],
  retryOne: ["Alt+Shift+R", "Retry that edit"],
  next: ["Alt+Shift+N", "Its next alternative"],
  inspect: ["Alt+Shift+T", "Inspect tokens; ← and → move, Tab reaches the runners-up"],
  stepBack: ["Alt+Shift+J", "Step back in the timeline"],
  play: ["Alt+Shift+K", "Replay or pause"],
  stepForward: ["Alt+Shift+L", "Step forward"],
  resume: ["Alt+Shift+S", "Resume from this step with another seed"],
  open: ["Mod+O", "Open a file"],
  download: ["Mod+S", "Download the text"],
  shortcuts: ["F1", "This sheet"],
};
const IN_EDITOR = [
  ["Mod+Z", "Undo"],
  ["Escape, Tab", "Move from the text to the buttons"],
];

const written = (keys) =>
  keys
    .replace("Mod", MOD)
    .replace("Escape", "Esc")
    .replace("Alt", IS_MAC ? "⌥" : "Alt");

export const keysOf = (name) => written(SHORTCUTS[name][0]);

function pressed(event) {
  // Alt, and layouts that are not Latin, change a letter's `key`.
  const key = /^Key/.test(event.code) && !/^[a-z]$/i.test(event.key) ? event.code.slice(3) : event.key;
  const held = [(IS_MAC ? event.metaKey : event.ctrlKey) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), key?.length === 1 ? key.toUpperCase() : key].join("+");
}

// An action that returns false leaves the key to the editor.
export function listenForShortcuts(actions) {
  const onKey = (event) => {
    const name = Object.keys(SHORTCUTS).find((candidate) => SHORTCUTS[candidate][0] === pressed(event));
    const isInDialog = event.target.closest?.("dialog, [role=dialog]");
    if (!name || isInDialog || event.isComposing || actions[name]() === false) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", onKey, { capture: true });
}

export function shortcutSheet() {
  const row = ([keys, meaning]) => [element("dt", {}, element("kbd", {}, written(keys))), element("dd", {}, meaning)];
  const sheet = element(
    "dialog",
    { class: "lacuna-sheet", "aria-label": "Keyboard shortcuts" },
    element(
      "header",
      {},
      element("h2", {}, "Keyboard shortcuts"),
      button("Close", "Close (Esc)", () => sheet.close()),
    ),
    element("dl", {}, ...[...Object.values(SHORTCUTS), ...IN_EDITOR].flatMap(row)),
  );
  return sheet;
}
