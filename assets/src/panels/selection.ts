// What can be done with a selection, beside it.
import type { EditorState } from "@codemirror/state";
import { type EditorView, type TooltipView, showTooltip } from "@codemirror/view";
import type { Job } from "../api/types";
import { SHAPES, toggleMask } from "../state/gaps";
import { isReplaying, isRunning, overlay } from "../state/overlay";
import { review, shownProposals } from "../state/review";
import { chosenOf } from "../state/proposals";
import { touching } from "../state/spans";
import { type Action, button, element } from "../view/dom";
import { menu } from "../view/layers";
import { jobTitle } from "./actions";
import { keysOf } from "./shortcuts";

type Host = { jobs: Job[]; kindOfText(): Job["suits"]; start(job: Job): unknown; instruct: Action };

// It would cover the frames or the edits that came of the selection.
function isWanted(state: EditorState) {
  const { main } = state.selection;
  return (
    !main.empty && !isRunning(state) && !isReplaying(state) && !shownProposals(state).map(chosenOf).some(touching(main))
  );
}

export function selectionActions(host: Host) {
  function create(view: EditorView): TooltipView {
    const tool = (label: string, title: string, action: Action) => button(label, title, () => (action(), view.focus()));
    const shapes = SHAPES.map((name) =>
      tool(name, "Mask it, and fill it with this", () => toggleMask(view, name.toLowerCase())),
    );
    const jobs = host.jobs.filter(({ fields }) => fields.includes("selection"));
    const buttons = jobs.map((job) => tool(job.label, jobTitle(job), () => host.start(job)));
    const dom = element(
      "div",
      { class: "lacuna-selection", role: "toolbar", "aria-label": "The selection" },
      tool("Mask", `Mask the selection (${keysOf("mask")})`, () => toggleMask(view)),
      menu("", "Mask as a shape", ...shapes),
      ...buttons,
      button("Instruct", `Say how to change it (${keysOf("instruct")})`, host.instruct),
    );
    const update = () =>
      jobs.forEach(({ suits }, at) => (buttons[at]!.hidden = ![null, host.kindOfText()].includes(suits ?? null)));
    update();
    return { dom, update, offset: { x: 0, y: 6 } };
  }

  return showTooltip.compute(["selection", overlay, review], (state) => {
    const { head, anchor } = state.selection.main;
    return isWanted(state) ? { pos: head, above: head < anchor, create } : null;
  });
}
