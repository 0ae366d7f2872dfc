// Every shortcut, and the sheet that lists them.
import type { Job } from "../api/types";
import { type Action, closest, consume, element } from "../view/dom";
import { dialog } from "../view/layers";

const IS_MAC = /Mac|iP(hone|ad)/.test(navigator.platform);
export const MOD = IS_MAC ? "⌘" : "Ctrl";

const SHORTCUTS = {
  mask: ["Mod+E", "Mask the selection; with none, insert or lift a gap"],
  main: ["Mod+Enter", "The main button: fill the gaps, accept every edit, or run the job"],
  cancel: ["Escape", "Stop, or leave the timeline or a field"],
  instruct: ["Alt+Shift+H", "Type an instruction or a hint"],
  acceptOne: ["Alt+Shift+A", "Accept the edit nearest the cursor"],
  rejectOne: ["Alt+Shift+X", "Reject that edit"],
  rejectAll: ["Alt+Shift+Q", "Reject every edit"],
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
// In a field these keys are the field's, and must not reach the review.
const FOR_THE_TEXT: string[] = [SHORTCUTS.mask[0], SHORTCUTS.main[0], SHORTCUTS.cancel[0]];
const FIELDS = "input:not(.lacuna-timeline input), textarea, select";
const IN_EDITOR = [
  { keys: "Mod+Z", meaning: "Undo typing, an accept, a reject or a result" },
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
export function installShortcuts(
  actions: ShortcutActions,
  jobs: Job[],
  start: (job: Job) => unknown,
  leaveField: Action,
) {
  const byName: Record<string, Action> = actions;
  const own = Object.entries(SHORTCUTS).map(([name, [keys, meaning]]) => ({ keys, meaning, action: byName[name] }));
  const ofJobs = jobs.flatMap((job) =>
    job.shortcut ? { keys: job.shortcut, meaning: job.label, action: () => start(job) } : [],
  );
  // The jobs are listed after Mask, Fill and Stop.
  const all = [...own.slice(0, 3), ...ofJobs, ...own.slice(3)];
  const onKey = (event: KeyboardEvent) => {
    const key = pressed(event);
    const isMenuKey = key === "Escape" && document.querySelector(":popover-open");
    if (closest(event, "dialog, [role=dialog]") || event.isComposing || isMenuKey) return;
    const isFieldKey = closest(event, FIELDS) && FOR_THE_TEXT.includes(key);
    const action = isFieldKey ? key === "Escape" && leaveField : all.find(({ keys }) => keys === key)?.action;
    if (action && action() !== false) consume(event);
  };
  addEventListener("keydown", onKey, { capture: true });

  const entries = [...all, ...IN_EDITOR].flatMap(({ keys, meaning }) => [
    element("dt", {}, element("kbd", {}, written(keys))),
    element("dd", {}, meaning),
  ]);
  return dialog("Keyboard shortcuts", element("dl", {}, ...entries));
}
