// Where gaps, frames, proposals and heat are drawn inside the document.
import type { EditorState } from "@codemirror/state";
import { Decoration, EditorView, type WidgetType } from "@codemirror/view";
import { type Gap, gapsOf, markers, masks, removeGap } from "../state/gaps";
import { overlay } from "../state/overlay";
import { type Proposal, chosenOf } from "../state/proposals";
import type { HeatSpot } from "../state/record";
import { type Flag, review, shownProposals } from "../state/review";
import { type Span, overlapping, within } from "../state/spans";
import { percent } from "../state/wording";
import { roams } from "./controls";
import { closest } from "./dom";
import { BreakWidget, ControlsWidget, MarkerWidget, OverlayWidget } from "./widgets";

export const LEAST_HEAT = 0.2;
const MASK = Decoration.mark({ class: "lacuna-mask", attributes: { title: "Click to unmask" } });

const BREAK = Decoration.widget({ widget: new BreakWidget(), side: 1 });

// The breaks that end a line of which the mask shows nothing else.
const bareBreaks = (state: EditorState, { from, to }: Span) =>
  [...state.sliceDoc(from, to).matchAll(/(?<=^|\n)\n/g)].map(({ index }) => BREAK.range(from + index));

const placed = ({ from, to }: Span, widget: WidgetType) =>
  from === to ? Decoration.widget({ widget, side: -1 }).range(from) : Decoration.replace({ widget }).range(from, to);

function proposalWidgets(state: EditorState, proposal: Proposal) {
  const chosen = chosenOf(proposal);
  const line = state.doc.lineAt(chosen.from);
  const startsLine = !line.text.slice(0, chosen.from - line.from).trim();
  const text = placed(chosen, new OverlayWidget(chosen, proposal, !startsLine && !roams(proposal)));
  const above = Decoration.widget({ widget: new ControlsWidget(proposal), block: true, side: -2 }).range(line.from);
  return startsLine && !roams(proposal) ? [above, text] : [text];
}

function decorationsOf(state: EditorState) {
  const { frame } = state.field(overlay);
  const reviewed = shownProposals(state);
  const covered = [...frame, ...reviewed.map(chosenOf)];
  const isCovered = (gap: Gap) => covered.some((span) => (gap.isMarker ? overlapping : within)(span)(gap));
  const waiting = gapsOf(state).filter((gap) => !isCovered(gap));
  const widgets = [
    ...frame.map((gap) => placed(gap, new OverlayWidget(gap))),
    ...reviewed.flatMap((proposal) => proposalWidgets(state, proposal)),
    ...waiting.filter((gap) => gap.isMarker).map((gap) => placed(gap, new MarkerWidget(gap.shape))),
    ...waiting.flatMap((gap) => bareBreaks(state, gap)),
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
  const target = closest(event, ".lacuna-mask, .lacuna-gap, .lacuna-break");
  if (!target || event.button !== 0 || event.shiftKey || event.detail > 1) return false;
  const position = view.posAtDOM(target);
  const gap = gapsOf(view.state).find(({ from, to }) => from <= position && position < to);
  if (!gap) return false;
  removeGap(view, gap);
  view.focus();
  return true;
}

export const decorations = [
  EditorView.decorations.from(overlay, ({ heat }) => Decoration.set(heat.flatMap(heatMark), true)),
  EditorView.decorations.from(review, ({ flags }) => Decoration.set(flags.flatMap(flagMark), true)),
  // Outer, so that syntax highlighting does not cut a mask into pieces.
  EditorView.outerDecorations.compute([masks, markers, overlay, review], (state) => decorationsOf(state).masks),
  EditorView.decorations.compute([masks, markers, overlay, review], (state) => decorationsOf(state).widgets),
  EditorView.atomicRanges.of(({ state }) => decorationsOf(state).widgets),
  EditorView.domEventHandlers({ mousedown: removeClickedGap }),
];
