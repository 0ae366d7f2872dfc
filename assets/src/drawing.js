// How gaps, frames and proposals look inside the document.
import { Facet } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { button, element } from "./dom.js";
import { gapFields, gapsOf, overlaps, unmask } from "./gaps.js";
import { accept, chosenOf, overlay, reject, turn } from "./overlay.js";
import { diffNodes, pieceNodes } from "./pieces.js";

const LOW_SCORE = 0.3;

// The function that fills one proposal again, given its id.
export const retryHandler = Facet.define({ combine: ([handler]) => handler });

class MarkerWidget extends WidgetType {
  constructor(shape) {
    super();
    this.shape = shape;
  }

  eq(other) {
    return other.shape === this.shape;
  }

  toDOM() {
    const label = /^\d+$/.test(this.shape) ? `${this.shape} tokens` : this.shape || "gap";
    return element("span", { class: "lacuna-gap", title: "Click to remove this gap" }, label);
  }

  ignoreEvent() {
    return false;
  }
}

// The node lives through all frames and into the review, so that nothing blinks.
class OverlayWidget extends WidgetType {
  constructor(gap, proposal) {
    super();
    this.gap = gap;
    this.proposal = proposal;
  }

  eq({ gap, proposal }) {
    return gap.pieces === this.gap.pieces && gap.from === this.gap.from && proposal?.id === this.proposal?.id;
  }

  toDOM(view) {
    const node = element("span");
    this.updateDOM(node, view);
    return node;
  }

  updateDOM(node, view) {
    node.className = this.proposal
      ? `lacuna-proposal${this.gap.score < LOW_SCORE ? " lacuna-low" : ""}`
      : "lacuna-running";
    node.replaceChildren(...(this.proposal ? this.review(view) : pieceNodes(this.gap)));
    return true;
  }

  review(view) {
    const { id, candidates, choice } = this.proposal;
    const control = (label, title, action) => button(label, title, action, { "aria-label": title });
    const percent = `${Math.round(this.gap.score * 100)}%`;
    const controls = element(
      "span",
      { class: "lacuna-controls", role: "group", "aria-label": "Review this edit" },
      control("✓", "Accept this edit", () => accept(view, id)),
      control("✕", "Reject this edit", () => reject(view, id)),
      control("↻", "Retry this edit", () => view.state.facet(retryHandler)(id)),
      candidates.length > 1
        ? control(`${choice + 1}/${candidates.length} ›`, "Next alternative", () => turn(view, id))
        : "",
      element(
        "span",
        { class: "lacuna-score", title: "Score" },
        this.gap.score < LOW_SCORE ? `unsure, ${percent}` : percent,
      ),
    );
    const nodes = diffNodes(this.gap, id);
    // The controls go before a closing line break, or they would push the next line's text aside.
    const last = nodes.at(-1)?.lastElementChild ?? nodes.at(-1);
    const lineEnd = last?.textContent.match(/\n[ \t]*$/)?.[0] ?? "";
    if (lineEnd) last.textContent = last.textContent.slice(0, -lineEnd.length);
    return [...nodes, controls, lineEnd];
  }
}

const MASK = Decoration.mark({ class: "lacuna-mask", attributes: { title: "Click to unmask" } });

function placed({ from, to }, widget) {
  return from === to
    ? Decoration.widget({ widget, side: -1 }).range(from)
    : Decoration.replace({ widget }).range(from, to);
}

function decorationsOf(state) {
  const { frame, isReplay, proposals } = state.field(overlay);
  const hides = (gap, range) => overlaps(gap, range) || (gap.from === range.from && gap.to === range.to);
  const reviewed = isReplay ? [] : proposals.filter((proposal) => !frame.some((gap) => hides(gap, chosenOf(proposal))));
  const drawn = [...frame, ...reviewed.map(chosenOf)];
  const waiting = gapsOf(state).filter((gap) => !drawn.some((range) => overlaps(range, gap)));
  return {
    solid: [
      ...frame.map((gap) => placed(gap, new OverlayWidget(gap))),
      ...reviewed.map((proposal) => placed(chosenOf(proposal), new OverlayWidget(chosenOf(proposal), proposal))),
      ...waiting.filter((gap) => gap.isMarker).map((gap) => placed(gap, new MarkerWidget(gap.shape))),
    ],
    masks: waiting.filter((gap) => !gap.isMarker).map((gap) => MASK.range(gap.from, gap.to)),
  };
}

const unmaskOnClick = EditorView.domEventHandlers({
  mousedown(event, view) {
    const target = event.target.closest?.(".lacuna-mask, .lacuna-gap");
    if (!target || event.button !== 0 || event.shiftKey) return false;
    const position = view.posAtDOM(target);
    const gap = gapsOf(view.state).find(({ from, to }) => from <= position && position < to);
    if (!gap) return false;
    unmask(view, gap);
    view.focus();
    return true;
  },
});

const fields = [...gapFields, overlay];

export const drawing = [
  // Outer, so that syntax highlighting does not cut a mask into pieces.
  EditorView.outerDecorations.compute(fields, (state) => Decoration.set(decorationsOf(state).masks, true)),
  EditorView.decorations.compute(fields, (state) => Decoration.set(decorationsOf(state).solid, true)),
  EditorView.atomicRanges.of(({ state }) => Decoration.set(decorationsOf(state).solid, true)),
  unmaskOnClick,
];
