// Every shortcut, and the sheet that lists them.
import type { Job } from "../api/types";
import { type Action, closest, consume, element } from "../view/dom";
import { dialog } from "../view/layers";

const IS_MAC = /Mac|iP(hone|ad)/.test(navigator.platform);
export const MOD = IS_MAC ? "⌘" : "Ctrl";
// On a Mac, Option types letters, so Control takes the place of Alt.
const ALT = IS_MAC ? "Control" : "Alt";

const SHORTCUTS = {
  mask: ["Mod+E", "Mask the selection; with none, insert or remove a gap"],
  main: ["Mod+Enter", "The main button: fill the gaps, accept every edit or the suggestion, or run the job"],
  cancel: ["Escape", "Stop, or leave the timeline or a field"],
  instruct: ["Alt+Shift+H", "Type an instruction or a hint"],
  continueHere: ["Alt+Shift+C", "Continue from here"],
  nextEdit: ["F8", "Go to the next edit"],
  previousEdit: ["Shift+F8", "Go to the previous edit"],
  acceptOne: ["Alt+Shift+A", "Accept the edit at the cursor"],
  rejectOne: ["Alt+Shift+X", "Reject that edit"],
  rejectAll: ["Alt+Shift+Q", "Reject every edit"],
  retryOne: ["Alt+Shift+R", "Retry that edit, or a run that gave none"],
  next: ["Alt+Shift+N", "Its next alternative"],
  old: ["Alt+Shift+O", "Show or hide the old text"],
  authors: ["Alt+Shift+V", "Show or hide who wrote each token"],
  inspect: ["Alt+Shift+T", "Inspect its tokens; ← and → move, Tab reaches the runners-up"],
  stepBack: ["Alt+Shift+J", "Step back in the timeline"],
  play: ["Alt+Shift+K", "Replay or pause"],
  stepForward: ["Alt+Shift+L", "Step forward"],
  resume: ["Alt+Shift+S", "Resume from this step with another seed"],
  open: ["Mod+O", "Open a file"],
  download: ["Mod+S", "Download the text"],
  shortcuts: ["F1", "This list"],
} as const;
// In a field these keys are the field's, and must not reach the review.
const FOR_THE_TEXT: string[] = [SHORTCUTS.mask[0], SHORTCUTS.main[0], SHORTCUTS.cancel[0]];
// Held down, any other key would go on to act on what its first press brought up.
const REPEATING: string[] = [SHORTCUTS.nextEdit, SHORTCUTS.previousEdit, SHORTCUTS.stepBack, SHORTCUTS.stepForward].map(
  ([keys]) => keys,
);
const FIELDS = "input:not(.lacuna-timeline input), textarea, select";
const IN_EDITOR = [
  { keys: "Mod+Z", meaning: "Undo typing, an accept, a reject or a result" },
  { keys: "Escape, Tab", meaning: "Move from the text to the buttons" },
];

// An action that returns false leaves the key to the editor.
export type ShortcutActions = Record<keyof typeof SHORTCUTS, Action>;

export const written = (keys: string) => keys.replace("Mod", MOD).replace("Escape", "Esc").replace("Alt", ALT);

export const keysOf = (name: keyof ShortcutActions) => written(SHORTCUTS[name][0]);

function pressed(event: KeyboardEvent) {
  // Alt, and layouts that are not Latin, change a letter's `key`. Autofill sends events that have none.
  const key = /^Key/.test(event.code) && !/^[a-z]$/i.test(event.key) ? event.code.slice(3) : event.key;
  const { ctrlKey, altKey, metaKey, shiftKey } = event;
  const [mod, alt, other] = IS_MAC ? [metaKey, ctrlKey, altKey] : [ctrlKey, altKey, metaKey];
  const held = [other && "Other", mod && "Mod", alt && "Alt", shiftKey && "Shift"];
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
    if (action && ((event.repeat && !REPEATING.includes(key)) || action() !== false)) consume(event);
  };
  addEventListener("keydown", onKey, { capture: true });

  const entries = [...all, ...IN_EDITOR].flatMap(({ keys, meaning }) => [
    element("dt", {}, element("kbd", {}, written(keys))),
    element("dd", {}, meaning),
  ]);
  return dialog("Keyboard shortcuts", element("dl", {}, ...entries));
}
