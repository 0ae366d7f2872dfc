// How gaps, frames and proposals look inside the document.
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { button, element } from "./dom.js";
import { accept, fills, nextAlternative, reject } from "./fills.js";
import { gapFields, gapsOf, overlaps, unmask } from "./gaps.js";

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

class FillWidget extends WidgetType {
  constructor(fill, oldText) {
    super();
    this.fill = fill;
    this.oldText = oldText;
  }

  eq({ fill }) {
    return ["id", "pieces", "candidates", "choice"].every((field) => fill[field] === this.fill[field]);
  }

  toDOM(view) {
    const node = element("span");
    this.updateDOM(node, view);
    return node;
  }

  // The node lives through all frames, so that nothing blinks.
  updateDOM(node, view) {
    const { candidates } = this.fill;
    node.className = candidates ? "lacuna-proposal" : "lacuna-running";
    node.replaceChildren(...(candidates ? this.proposal(view) : this.pieces()));
    return true;
  }

  pieces() {
    return this.fill.pieces.map(({ text, state, p }) =>
      element("span", { class: `lacuna-${state}`, style: `--p: ${p}` }, text || (state === "settled" ? "" : "·")),
    );
  }

  proposal(view) {
    const { id, candidates, choice } = this.fill;
    const { text, score } = candidates[choice];
    const control = (label, title, command) => button(label, title, () => command(view, id), { "aria-label": title });
    const controls = [control("✓", "Accept this fill", accept), control("✕", "Reject this fill", reject)];
    if (candidates.length > 1) {
      controls.push(control(`${choice + 1}/${candidates.length} ›`, "Next alternative", nextAlternative));
    }
    // A line break that both share is drawn once, after the controls.
    const lineEnd = text.endsWith("\n") ? "\n" : "";
    const oldText = lineEnd ? this.oldText.replace(/\n$/, "") : this.oldText;
    const ownLine = this.fill.startsLine && this.fill.endsLine && oldText ? "\n" : "";
    return [
      ...(oldText ? [element("del", {}, oldText), ownLine] : []),
      element("ins", { title: `Score ${score.toFixed(2)}` }, text.slice(0, text.length - lineEnd.length)),
      element("span", { class: "lacuna-controls" }, ...controls),
      lineEnd,
    ];
  }
}

const MASK = Decoration.mark({ class: "lacuna-mask", attributes: { title: "Click to unmask" } });

function widgetsOf(state) {
  const shown = state.field(fills).filter((fill) => fill.pieces || fill.candidates);
  const waiting = gapsOf(state).filter((gap) => !shown.some((fill) => overlaps(fill, gap)));
  const replaced = (range, widget) => Decoration.replace({ widget }).range(range.from, range.to);
  const fillWidget = (fill) => {
    const oldText = fill.isMarker ? "" : state.sliceDoc(fill.from, fill.to);
    const startsLine = state.doc.lineAt(fill.from).from === fill.from;
    const endsLine = oldText.endsWith("\n") || state.doc.lineAt(fill.to).to === fill.to;
    return replaced(fill, new FillWidget({ ...fill, startsLine, endsLine }, oldText));
  };
  return {
    solid: [
      ...shown.map(fillWidget),
      ...waiting.filter((gap) => gap.isMarker).map((gap) => replaced(gap, new MarkerWidget(gap.shape))),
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

export const drawing = [
  // Outer, so that syntax highlighting does not cut a mask into pieces.
  EditorView.outerDecorations.compute([...gapFields, fills], (state) => Decoration.set(widgetsOf(state).masks, true)),
  EditorView.decorations.compute([...gapFields, fills], (state) => Decoration.set(widgetsOf(state).solid, true)),
  EditorView.atomicRanges.of(({ state }) => Decoration.set(widgetsOf(state).solid, true)),
  unmaskOnClick,
];
