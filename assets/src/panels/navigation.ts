// Going from one waiting edit to the next.
import type { EditorView } from "@codemirror/view";
import { type Proposal, chosenOf } from "../state/proposals";
import { inReadingOrder, nearestProposal, neighbouringProposal, shownProposals } from "../state/review";
import { touching } from "../state/spans";
import { counted } from "../state/wording";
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

  // The cursor goes there, so that the keys for the nearest edit mean this one.
  function goTo(proposal?: Proposal) {
    if (!proposal) return;
    view.dispatch({ selection: { anchor: chosenOf(proposal).from }, effects: revealing(view, [chosenOf(proposal)]) });
    view.focus();
  }

  const go = (by: 1 | -1) => goTo(neighbouringProposal(view.state, by));

  function update() {
    const [all, nearest] = [inReadingOrder(shownProposals(view.state)), nearestProposal(view.state)];
    const isThere = nearest && touching(view.state.selection.main)(chosenOf(nearest));
    setText(count, isThere ? `${all.indexOf(nearest) + 1} of ${all.length}` : counted(all.length, "edit"));
    dom.hidden = !all.length;
  }

  return { dom, go, goTo, update };
}
