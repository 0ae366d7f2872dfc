// Going from one waiting edit to the next.
import type { EditorView } from "@codemirror/view";
import { currentProposal, inReadingOrder, neighbouringProposal, pointAt } from "../state/current";
import { type Proposal, chosenOf } from "../state/proposals";
import { shownProposals } from "../state/review";
import { REPEATS } from "../view/clicks";
import { element, iconButton, setText } from "../view/dom";
import { revealing } from "../view/reveal";
import { keysOf } from "./shortcuts";

export function editNavigation(view: EditorView) {
  const count = element("span", { class: "lacuna-note lacuna-count", role: "status" });
  const arrow = (icon: string, label: string, keys: string, by: 1 | -1) =>
    iconButton(icon, `${label} (${keys})`, () => go(by), { ...REPEATS, class: "lacuna-icon", "aria-label": label });
  const dom = element(
    "span",
    { class: "lacuna-navigation" },
    arrow("↑", "Previous edit", keysOf("previousEdit"), -1),
    count,
    arrow("↓", "Next edit", keysOf("nextEdit"), 1),
  );

  function goTo(proposal?: Proposal) {
    if (!proposal) return;
    const effects = [pointAt.of(proposal.id), ...revealing(view, [chosenOf(proposal)])];
    view.dispatch({ selection: { anchor: chosenOf(proposal).from }, effects });
    view.focus();
  }

  const go = (by: 1 | -1) => goTo(neighbouringProposal(view.state, by));

  function update() {
    const all = inReadingOrder(shownProposals(view.state));
    setText(count, `${all.indexOf(currentProposal(view.state)!) + 1} of ${all.length}`);
    dom.hidden = all.length < 2;
  }

  return { dom, go, goTo, update };
}
