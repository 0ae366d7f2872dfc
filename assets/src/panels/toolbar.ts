// The buttons and menus above and below the editor.
import { undo, undoDepth } from "@codemirror/commands";
import type { EditorView } from "@codemirror/view";
import type { Job } from "../api/types";
import { insertGap, toggleMask } from "../state/gaps";
import { proposalsOf } from "../state/overlay";
import { accept, reject } from "../state/review";
import type { Runner } from "../state/runner";
import { type Action, button, group, option, row, select } from "../view/dom";
import { keysOf, written } from "./shortcuts";

const SHAPES = ["Word", "Sentence", "Paragraph", "Line", "Block"];

export function toolbars(view: EditorView, runner: Runner, jobs: Job[], language: Node, message: Node) {
  const conditions = new Map<HTMLButtonElement, () => boolean>();
  function tool(label: string, title: string, keys: string | null, action: Action, isEnabled = () => true) {
    const node = button(label, keys ? `${title} (${written(keys)})` : title, () => (action(), view.focus()));
    conditions.set(node, isEnabled);
    return node;
  }
  const isRunning = () => runner.running;
  const isIdle = () => !runner.running;
  const isReviewing = () => proposalsOf(view.state).length > 0;
  const mayRetry = () => isReviewing() && isIdle() && Boolean(runner.record?.job.is_random);
  const hasSelection = () => !view.state.selection.main.empty;
  const hasHistory = () => undoDepth(view.state) > 0;
  const jobTool = (job: Job, keys = job.shortcut) => tool(job.label, job.title, keys, () => runner.start(job), isIdle);

  const options = [option("", "Any shape"), ...SHAPES.map((name) => option(name.toLowerCase(), name))];
  const shapes = select("Shape of new gaps", { title: "Shape of new gaps" }, ...options);
  const toggle = () => toggleMask(view, shapes.value || undefined);
  const mask = tool("Mask", "Mask the selection", keysOf("mask"), toggle, hasSelection);
  const gap = tool("Insert gap", "Insert an empty gap at the cursor", keysOf("mask"), () =>
    insertGap(view, shapes.value),
  );
  const fill = jobTool(runner.fill, keysOf("fillOrAccept"));
  const stop = tool("Stop", "Stop", keysOf("cancel"), () => runner.stop(), isRunning);
  const others = jobs.filter((job) => job !== runner.fill).map((job) => jobTool(job));
  const weaker = tool("Show weaker ideas", "Review the suggestions that were not convincing", null, () =>
    runner.offerWeakProposals(),
  );
  const acceptAll = tool("Accept all", "Accept every edit", keysOf("fillOrAccept"), () => accept(view), isReviewing);
  const rejectAll = tool("Reject all", "Reject every edit", keysOf("cancel"), () => reject(view), isReviewing);
  const retry = tool("Retry", "Run again with the next seed", null, () => runner.retryAll(), mayRetry);
  const undoLast = tool("Undo", "Undo", "Mod+Z", () => undo(view), hasHistory);

  function update() {
    for (const [node, isEnabled] of conditions) node.disabled = !isEnabled();
    weaker.hidden = !runner.weakProposals.length;
    acceptAll.classList.toggle("lacuna-primary", isReviewing());
    fill.classList.toggle("lacuna-primary", !isReviewing());
  }

  const above = row(group(mask, gap, shapes), group(fill, stop), group(...others), language);
  const below = row(message, group(weaker, acceptAll, rejectAll, retry, undoLast));
  return { above, below, toggleMask: toggle, update };
}
