// The one edit that the buttons and the keys are about.
import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { type Proposal, chosenOf } from "./proposals";
import { shownProposals } from "./review";
import type { Span } from "./spans";

export const pointAt = StateEffect.define<string>();

// A result, or a button that goes on, points at an edit and leaves the cursor where the user was writing.
export const pointed = StateField.define<string | undefined>({
  create: () => undefined,
  update: (before, { effects, selection }) =>
    effects.findLast((effect) => effect.is(pointAt))?.value ?? (selection ? undefined : before),
});

export const inReadingOrder = (proposals: Proposal[]) =>
  proposals.toSorted((a, b) => chosenOf(a).from - chosenOf(b).from);

// Or else the nearest to the cursor. Of two that meet there, it is the one that starts there.
export function currentProposal(state: EditorState, among = shownProposals(state)): Proposal | undefined {
  const { head } = state.selection.main;
  const distance = ({ from, to }: Span) => (from === head ? -1 : Math.max(from - head, head - to, 0));
  return (
    among.find(({ id }) => id === state.field(pointed)) ??
    among.toSorted((a, b) => distance(chosenOf(a)) - distance(chosenOf(b)))[0]
  );
}

// They come round again.
export function neighbouringProposal(state: EditorState, by: 1 | -1) {
  const all = inReadingOrder(shownProposals(state));
  return all.at((all.indexOf(currentProposal(state)!) + by) % all.length);
}
