// Where gaps, frames, proposals and heat are drawn inside the document.
import { language } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { Decoration, EditorView, type WidgetType } from "@codemirror/view";
import { currentProposal, pointAt, pointed } from "../state/current";
import { type Gap, gapsOf, markers, masks, removeGap } from "../state/gaps";
import { looks } from "../state/looks";
import { overlay } from "../state/overlay";
import { chosenOf } from "../state/proposals";
import type { HeatSpot } from "../state/record";
import { type Flag, review, shownProposals } from "../state/review";
import { type Span, overlapping, within } from "../state/spans";
import { percent } from "../state/wording";
import { closest } from "./dom";
import { oldLines } from "./draft";
import { BreakWidget, MarkerWidget, OldWidget, OverlayWidget } from "./widgets";

export const LEAST_HEAT = 0.2;
const MASK = Decoration.mark({ class: "lacuna-mask", attributes: { title: "Click to unmask" } });

const BREAK = Decoration.widget({ widget: new BreakWidget(), side: 1 });

// The breaks that end a line of which the mask shows nothing else.
const bareBreaks = (state: EditorState, { from, to }: Span) =>
  [...state.sliceDoc(from, to).matchAll(/(?<=^|\n)\n/g)].map(({ index }) => BREAK.range(from + index));

const placed = ({ from, to }: Span, widget: WidgetType) =>
  from === to ? Decoration.widget({ widget, side: -1 }).range(from) : Decoration.replace({ widget }).range(from, to);

function oldText(state: EditorState) {
  const isWanted = state.field(looks).old && !state.field(overlay).frame.length;
  const blocks = oldLines(state, isWanted ? shownProposals(state).map(chosenOf) : []).map((lines) => {
    const widget = new OldWidget(lines, state.sliceDoc(lines.from, lines.to));
    return Decoration.widget({ widget, block: true, side: -2 }).range(lines.lineStart);
  });
  return Decoration.set(blocks);
}

function decorationsOf(state: EditorState) {
  const { frame } = state.field(overlay);
  const reviewed = shownProposals(state);
  const current = currentProposal(state, reviewed);
  const covered = [...frame, ...reviewed.map(chosenOf)];
  const isCovered = (gap: Gap) => covered.some((span) => (gap.isMarker ? overlapping : within)(span)(gap));
  const waiting = gapsOf(state).filter((gap) => !isCovered(gap));
  const widgets = [
    ...frame.map((gap) => placed(gap, new OverlayWidget(gap))),
    ...reviewed.map((proposal) => {
      const shown = { proposal, isCurrent: proposal === current, language: state.facet(language) };
      return placed(chosenOf(proposal), new OverlayWidget(chosenOf(proposal), shown));
    }),
    ...waiting.filter((gap) => gap.isMarker).map((gap) => placed(gap, new MarkerWidget(gap.shape))),
    ...waiting.flatMap((gap) => bareBreaks(state, gap)),
  ];
  const marks = waiting.filter((gap) => !gap.isMarker).map((gap) => MASK.range(gap.from, gap.to));
  return { widgets: Decoration.set(widgets, true), masks: Decoration.set(marks, true) };
}

// How strongly the model would have written something else.
function heatMark({ from, to, value }: HeatSpot) {
  if (value < LEAST_HEAT || from === to) return [];
  const attributes = { style: `--heat: ${value}`, title: `Looks wrong to the model: ${percent(value)}` };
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

function goToClickedEdit(event: MouseEvent, view: EditorView) {
  const id = closest(event, ".lacuna-proposal")?.getAttribute("data-id");
  const proposal = shownProposals(view.state).find((one) => one.id === id);
  if (!proposal || event.button !== 0 || event.shiftKey) return false;
  view.dispatch({ selection: { anchor: chosenOf(proposal).from }, effects: pointAt.of(proposal.id) });
  view.focus();
  return true;
}

export const decorations = [
  EditorView.decorations.from(overlay, ({ heat }) => Decoration.set(heat.flatMap(heatMark), true)),
  EditorView.decorations.from(review, ({ flags }) => Decoration.set(flags.flatMap(flagMark), true)),
  // Outer, so that syntax highlighting does not cut a mask into pieces.
  EditorView.outerDecorations.compute([masks, markers, overlay, review], (state) => decorationsOf(state).masks),
  EditorView.decorations.compute(
    [masks, markers, overlay, review, pointed, language, "selection"],
    (state) => decorationsOf(state).widgets,
  ),
  EditorView.decorations.compute([looks, overlay, review], oldText),
  EditorView.editorAttributes.from(looks, ({ authors }) => ({ class: authors ? "lacuna-authors" : "" })),
  EditorView.atomicRanges.of(({ state }) => decorationsOf(state).widgets),
  EditorView.domEventHandlers({
    mousedown: (event, view) => removeClickedGap(event, view) || goToClickedEdit(event, view),
  }),
];
