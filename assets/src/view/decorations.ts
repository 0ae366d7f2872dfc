// Where gaps, frames, proposals and heat are drawn inside the document.
import type { EditorState } from "@codemirror/state";
import { Decoration, EditorView, type WidgetType } from "@codemirror/view";
import { gapsOf, markers, masks, removeGap } from "../state/gaps";
import { type Flag, overlay } from "../state/overlay";
import { chosenOf } from "../state/proposals";
import type { HeatSpot } from "../state/record";
import { type Span, colliding, overlapping } from "../state/spans";
import { percent } from "../state/wording";
import { closest } from "./dom";
import { MarkerWidget, OverlayWidget } from "./widgets";

const LEAST_HEAT = 0.2;
const MASK = Decoration.mark({ class: "lacuna-mask", attributes: { title: "Click to unmask" } });

const placed = ({ from, to }: Span, widget: WidgetType) =>
  from === to ? Decoration.widget({ widget, side: -1 }).range(from) : Decoration.replace({ widget }).range(from, to);

function decorationsOf(state: EditorState) {
  const { frame, isReplay, proposals } = state.field(overlay);
  const reviewed = isReplay ? [] : proposals.filter((proposal) => !frame.some(colliding(chosenOf(proposal))));
  const covered = [...frame, ...reviewed.map(chosenOf)];
  const waiting = gapsOf(state).filter((gap) => !covered.some(overlapping(gap)));
  const widgets = [
    ...frame.map((gap) => placed(gap, new OverlayWidget(gap))),
    ...reviewed.map((proposal) => placed(chosenOf(proposal), new OverlayWidget(chosenOf(proposal), proposal))),
    ...waiting.filter((gap) => gap.isMarker).map((gap) => placed(gap, new MarkerWidget(gap.shape))),
  ];
  const marks = waiting.filter((gap) => !gap.isMarker).map((gap) => MASK.range(gap.from, gap.to));
  return { widgets: Decoration.set(widgets, true), masks: Decoration.set(marks, true) };
}

// How strongly the model would have written something else.
function heatMark({ from, to, value }: HeatSpot) {
  if (value < LEAST_HEAT || from === to) return [];
  const attributes = { style: `--heat: ${value}`, title: `Doubt ${percent(value)}` };
  return Decoration.mark({ class: "lacuna-heat", attributes }).range(from, to);
}

const flagMark = ({ from, to, reason }: Flag) =>
  from === to ? [] : Decoration.mark({ class: "lacuna-flag", attributes: { title: reason } }).range(from, to);

function removeClickedGap(event: MouseEvent, view: EditorView) {
  const target = closest(event, ".lacuna-mask, .lacuna-gap");
  if (!target || event.button !== 0 || event.shiftKey) return false;
  const position = view.posAtDOM(target);
  const gap = gapsOf(view.state).find(({ from, to }) => from <= position && position < to);
  if (!gap) return false;
  removeGap(view, gap);
  view.focus();
  return true;
}

export const decorations = [
  EditorView.decorations.from(overlay, ({ heat }) => Decoration.set(heat.flatMap(heatMark), true)),
  EditorView.decorations.from(overlay, ({ flags }) => Decoration.set(flags.flatMap(flagMark), true)),
  // Outer, so that syntax highlighting does not cut a mask into pieces.
  EditorView.outerDecorations.compute([masks, markers, overlay], (state) => decorationsOf(state).masks),
  EditorView.decorations.compute([masks, markers, overlay], (state) => decorationsOf(state).widgets),
  EditorView.atomicRanges.of(({ state }) => decorationsOf(state).widgets),
  EditorView.domEventHandlers({ mousedown: removeClickedGap }),
];
