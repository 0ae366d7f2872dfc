// What stands in the text for a marker, a running gap and a proposal.
import type { Language } from "@codemirror/language";
import { type EditorView, WidgetType } from "@codemirror/view";
import type { GapState } from "../state/pieces";
import { type Proposal, chosenOf, isInDoubt } from "../state/proposals";
import { element } from "./dom";
import { type OldLines, draftNodes, oldNodes } from "./draft";
import { gapNodes } from "./tokens";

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

export class OldWidget extends WidgetType {
  constructor(
    readonly lines: OldLines,
    readonly text: string,
  ) {
    super();
  }

  override eq({ lines, text }: OldWidget) {
    return text === this.text && JSON.stringify(lines) === JSON.stringify(this.lines);
  }

  toDOM({ state }: EditorView) {
    const attributes = { class: "lacuna-old", role: "note", "aria-label": "The old text" };
    return element("div", attributes, ...oldNodes(state, this.lines, this.lines.removed));
  }
}

type Waiting = { proposal: Proposal; isCurrent: boolean; language: Language | null };

// The node lives through all frames and into the review, so that nothing blinks.
export class OverlayWidget extends WidgetType {
  private classes = this.waiting ? classesOf(this.waiting) : "lacuna-running";

  constructor(
    readonly gap: GapState,
    readonly waiting?: Waiting,
  ) {
    super();
  }

  override eq({ gap, waiting, classes }: OverlayWidget) {
    const isSameEdit =
      waiting?.proposal.id === this.waiting?.proposal.id && waiting?.language === this.waiting?.language;
    return gap.pieces === this.gap.pieces && gap.from === this.gap.from && classes === this.classes && isSameEdit;
  }

  toDOM(view: EditorView) {
    const node = element("span", {});
    this.updateDOM(node, view);
    return node;
  }

  override updateDOM(node: HTMLElement, { state }: EditorView) {
    const proposal = this.waiting?.proposal;
    node.className = this.classes;
    node.dataset.id = proposal?.id ?? "";
    node.replaceChildren(...(proposal ? draftNodes(state, chosenOf(proposal), proposal.id) : gapNodes(this.gap)));
    return true;
  }

  override ignoreEvent({ type }: Event) {
    return !this.waiting || type !== "mousedown";
  }
}

function classesOf({ proposal, isCurrent }: Waiting) {
  return `lacuna-proposal${isInDoubt(proposal) ? " lacuna-low" : ""}${isCurrent ? " lacuna-current" : ""}`;
}
