// The buttons of edits whose alternatives lie apart. Above the text, they stay put from one to the next.
import type { EditorView } from "@codemirror/view";
import { type Proposal, chosenOf } from "../state/proposals";
import { shownProposals } from "../state/review";
import { reviewControls, roams } from "../view/controls";
import { element, quiet } from "../view/dom";
import { revealing } from "../view/reveal";

export function roamingControls(view: EditorView) {
  const dom = element("div", { class: "lacuna-group", hidden: "" });
  let shown: Proposal[] = [];

  function entry(proposal: Proposal) {
    const show = () => {
      const now = shownProposals(view.state).find(({ id }) => id === proposal.id);
      if (now) view.dispatch({ effects: revealing(view, [chosenOf(now)]) });
    };
    const controls = reviewControls(view, proposal);
    controls.addEventListener("click", show);
    return [controls, quiet(`Line ${view.state.doc.lineAt(chosenOf(proposal).from).number}`, "Show this edit", show)];
  }

  function update() {
    const roaming = shownProposals(view.state).filter(roams);
    if (roaming.length === shown.length && roaming.every((proposal, at) => proposal === shown[at])) return;
    shown = roaming;
    dom.replaceChildren(...roaming.flatMap(entry));
    dom.hidden = !roaming.length;
  }

  return { dom, update };
}
