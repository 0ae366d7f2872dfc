// Every shortcut, and the sheet that lists them.
import type { Job } from "../api/types";
import { type Action, button, closest, consume, element } from "../view/dom";

const IS_MAC = /Mac|iP(hone|ad)/.test(navigator.platform);
export const MOD = IS_MAC ? "⌘" : "Ctrl";

const SHORTCUTS = {
  mask: ["Mod+E", "Mask the selection; with none, insert or lift a gap"],
  fillOrAccept: ["Mod+Enter", "Fill, or accept every edit"],
  cancel: ["Escape", "Stop, or reject every edit"],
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
} as const;
const IN_EDITOR = [
  { keys: "Mod+Z", meaning: "Undo" },
  { keys: "Escape, Tab", meaning: "Move from the text to the buttons" },
];

// An action that returns false leaves the key to the editor.
export type ShortcutActions = Record<keyof typeof SHORTCUTS, Action>;

export const written = (keys: string) =>
  keys
    .replace("Mod", MOD)
    .replace("Escape", "Esc")
    .replace("Alt", IS_MAC ? "⌥" : "Alt");

export const keysOf = (name: keyof ShortcutActions) => written(SHORTCUTS[name][0]);

function pressed(event: KeyboardEvent) {
  // Alt, and layouts that are not Latin, change a letter's `key`. Autofill sends events that have none.
  const key = /^Key/.test(event.code) && !/^[a-z]$/i.test(event.key) ? event.code.slice(3) : event.key;
  const held = [(IS_MAC ? event.metaKey : event.ctrlKey) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), key?.length === 1 ? key.toUpperCase() : key].join("+");
}

// Listens for the shortcuts, and gives their sheet.
export function installShortcuts(actions: ShortcutActions, jobs: Job[], start: (job: Job) => unknown) {
  const byName: Record<string, Action> = actions;
  const own = Object.entries(SHORTCUTS).map(([name, [keys, meaning]]) => ({ keys, meaning, action: byName[name] }));
  const ofJobs = jobs.flatMap((job) =>
    job.shortcut ? { keys: job.shortcut, meaning: job.label, action: () => start(job) } : [],
  );
  // The jobs are listed after Mask, Fill and Stop.
  const all = [...own.slice(0, 3), ...ofJobs, ...own.slice(3)];
  const onKey = (event: KeyboardEvent) => {
    const action = all.find(({ keys }) => keys === pressed(event))?.action;
    if (action && !closest(event, "dialog, [role=dialog]") && !event.isComposing && action() !== false) consume(event);
  };
  addEventListener("keydown", onKey, { capture: true });

  const entries = [...all, ...IN_EDITOR].flatMap(({ keys, meaning }) => [
    element("dt", {}, element("kbd", {}, written(keys))),
    element("dd", {}, meaning),
  ]);
  const sheet = element("dialog", { class: "lacuna-sheet", "aria-label": "Keyboard shortcuts" });
  const close = button("Close", "Close (Esc)", () => sheet.close());
  sheet.append(element("header", {}, element("h2", {}, "Keyboard shortcuts"), close), element("dl", {}, ...entries));
  return sheet;
}
