// What stands in the text for a marker, a running gap and a proposal.
import { type EditorView, WidgetType } from "@codemirror/view";
import type { GapState } from "../state/pieces";
import { type Proposal, chosenOf } from "../state/proposals";
import { authorship, probability } from "../state/wording";
import { reviewControls } from "./controls";
import { element } from "./dom";
import { diffNodes, gapNodes } from "./tokens";

const LOW_SCORE = 0.3;

export class MarkerWidget extends WidgetType {
  constructor(readonly shape = "") {
    super();
  }

  override eq(other: MarkerWidget) {
    return other.shape === this.shape;
  }

  toDOM() {
    const label = /^\d+$/.test(this.shape) ? `${this.shape} tokens` : this.shape || "gap";
    return element("span", { class: "lacuna-gap", title: "Click to remove this gap" }, label);
  }

  override ignoreEvent() {
    return false;
  }
}

// Shows that a line break is masked, which a tint alone cannot.
export class BreakWidget extends WidgetType {
  toDOM() {
    return element("span", { class: "lacuna-break", title: "Click to unmask" }, "↵");
  }

  override ignoreEvent() {
    return false;
  }
}

// The buttons of an edit that starts its line have a row above it, so that its indentation stays true.
export class ControlsWidget extends WidgetType {
  constructor(readonly proposal: Proposal) {
    super();
  }

  override eq({ proposal }: ControlsWidget) {
    return proposal === this.proposal;
  }

  toDOM(view: EditorView) {
    return element("div", { class: "lacuna-above" }, reviewControls(view, this.proposal));
  }
}

// The node lives through all frames and into the review, so that nothing blinks.
export class OverlayWidget extends WidgetType {
  constructor(
    readonly gap: GapState,
    readonly proposal?: Proposal,
    readonly hasControls = false,
  ) {
    super();
  }

  override eq({ gap, proposal, hasControls }: OverlayWidget) {
    const [one, other] = [proposal, this.proposal].map(
      (each) => each && `${each.id} ${each.candidates.length} ${chosenOf(each).passes}`,
    );
    return (
      gap.pieces === this.gap.pieces && gap.from === this.gap.from && one === other && hasControls === this.hasControls
    );
  }

  toDOM(view: EditorView) {
    const node = element("span", {});
    this.updateDOM(node, view);
    return node;
  }

  override updateDOM(node: HTMLElement, view: EditorView) {
    const { gap, proposal } = this;
    node.className = proposal ? `lacuna-proposal${isUnsure(proposal) ? " lacuna-low" : ""}` : "lacuna-running";
    const controls = proposal && this.hasControls ? [reviewControls(view, proposal)] : [];
    const isShort =
      proposal?.candidates.length === 1 && /^.{0,40}$/.test(chosenOf(proposal).text) && gap.to - gap.from <= 40;
    node.classList.toggle("lacuna-whole", isShort && this.hasControls);
    node.replaceChildren(...controls, ...(proposal ? reviewNodes(proposal) : gapNodes(gap)));
    return true;
  }
}

const isUnsure = (proposal: Proposal) => !chosenOf(proposal).passes && chosenOf(proposal).score < LOW_SCORE;

function reviewNodes(proposal: Proposal) {
  const { kind, reason, passes, score, pieces } = chosenOf(proposal);
  const words = [
    proposal.isSuggestion && "suggestion",
    kind,
    pieces.some(({ isPinned }) => isPinned) && "pinned",
    isUnsure(proposal) && "unsure",
  ];
  const label = [...words, passes ? "passes the checks" : probability(score)].filter(Boolean).join(", ");
  const title = reason ? `${kind}: ${reason}` : ["Score", authorship([chosenOf(proposal)])].filter(Boolean).join(". ");
  const nodes = diffNodes(chosenOf(proposal), proposal.id);
  // The score goes before a closing line break, or it would push the next line's text aside.
  const last = nodes.at(-1)?.lastElementChild ?? nodes.at(-1);
  const lineEnd = last?.textContent.match(/\n[ \t]*$/)?.[0] ?? "";
  if (last && lineEnd) last.textContent = last.textContent.slice(0, -lineEnd.length);
  return [...nodes, element("span", { class: "lacuna-score", title }, label), lineEnd];
}
