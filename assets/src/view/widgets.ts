// What stands in the text for a marker, a running gap and a proposal.
import { Facet } from "@codemirror/state";
import { type EditorView, WidgetType } from "@codemirror/view";
import type { GapState } from "../state/pieces";
import { type Proposal, chosenOf } from "../state/proposals";
import { accept, nextAlternative, reject } from "../state/review";
import type { Span } from "../state/spans";
import { originName, percent } from "../state/wording";
import { element, iconButton } from "./dom";
import { diffNodes, gapNodes } from "./tokens";

const LOW_SCORE = 0.3;

// The function that fills one proposal again.
export const retryHandler = Facet.define<(id: number) => unknown>();

// The function that puts a word of the text in the dictionary.
export const addWordHandler = Facet.define<(span: Span) => unknown>();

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

// The node lives through all frames and into the review, so that nothing blinks.
export class OverlayWidget extends WidgetType {
  constructor(
    readonly gap: GapState,
    readonly proposal?: Proposal,
  ) {
    super();
  }

  override eq({ gap, proposal }: OverlayWidget) {
    return gap.pieces === this.gap.pieces && gap.from === this.gap.from && proposal?.id === this.proposal?.id;
  }

  toDOM(view: EditorView) {
    const node = element("span", {});
    this.updateDOM(node, view);
    return node;
  }

  override updateDOM(node: HTMLElement, view: EditorView) {
    const { gap, proposal } = this;
    node.className = proposal ? `lacuna-proposal${isUnsure(proposal) ? " lacuna-low" : ""}` : "lacuna-running";
    node.replaceChildren(...(proposal ? reviewNodes(view, proposal) : gapNodes(gap)));
    return true;
  }
}

const isUnsure = (proposal: Proposal) => !chosenOf(proposal).passes && chosenOf(proposal).score < LOW_SCORE;

function reviewNodes(view: EditorView, proposal: Proposal) {
  const { id, candidates, choice } = proposal;
  const guess = `${isUnsure(proposal) ? "unsure, " : ""}${percent(chosenOf(proposal).score)}`;
  const score = chosenOf(proposal).passes ? "passes the checks" : guess;
  const next = iconButton(`${choice + 1}/${candidates.length} ›`, "Next alternative", () => nextAlternative(view, id));
  const { kind, reason } = chosenOf(proposal);
  const addWord = () => view.state.facet(addWordHandler)[0]?.(chosenOf(proposal));
  const title = reason ? `${kind}: ${reason}` : `Score. ${originName(chosenOf(proposal).origin)}`;
  const controls = element(
    "span",
    { class: "lacuna-controls", role: "group", "aria-label": "Review this edit" },
    iconButton("✓", "Accept this edit", () => accept(view, id)),
    iconButton("✕", "Reject this edit", () => reject(view, id)),
    iconButton("↻", "Retry this edit", () => view.state.facet(retryHandler)[0]?.(id)),
    kind === "spelling" ? iconButton("+", "Add word to your dictionary", addWord) : "",
    candidates.length > 1 ? next : "",
    element("span", { class: "lacuna-score", title }, kind ? `${kind}, ${score}` : score),
  );
  const nodes = diffNodes(chosenOf(proposal), id);
  // The controls go before a closing line break, or they would push the next line's text aside.
  const last = nodes.at(-1)?.lastElementChild ?? nodes.at(-1);
  const lineEnd = last?.textContent.match(/\n[ \t]*$/)?.[0] ?? "";
  if (last && lineEnd) last.textContent = last.textContent.slice(0, -lineEnd.length);
  return [...nodes, controls, lineEnd];
}
