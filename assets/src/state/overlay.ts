// Frames, heat and proposals. They are drawn over the document, which changes only on accept,
// so no failure can cost the user any text.
import { type ChangeDesc, ChangeSet, type EditorState, StateEffect, StateField } from "@codemirror/state";
import type { Schemas } from "../api/types";
import type { GapState } from "./pieces";
import { type Proposal, chosenOf } from "./proposals";
import type { HeatSpot } from "./record";
import { type Span, mapAllIntact, mapIntact } from "./spans";

export type Flag = Span & Omit<Schemas["Flag"], "start" | "end">;

interface Overlay {
  frame: GapState[];
  isReplay: boolean;
  heat: HeatSpot[];
  proposals: Proposal[];
  flags: Flag[];
  // Both since the latest run's request.
  accepted: Proposal[];
  typed: ChangeDesc;
}

export const setOverlay = StateEffect.define<Partial<Overlay>>();

export function emptyOverlay({ doc }: EditorState): Overlay {
  return {
    frame: [],
    isReplay: false,
    heat: [],
    proposals: [],
    flags: [],
    accepted: [],
    typed: ChangeSet.empty(doc.length).desc,
  };
}

export const mapProposals = (proposals: Proposal[], changes: ChangeDesc) =>
  proposals.flatMap((proposal) => {
    if (!mapIntact(chosenOf(proposal), changes)) return [];
    const choice = mapAllIntact(proposal.candidates.slice(0, proposal.choice), changes).length;
    return { ...proposal, candidates: mapAllIntact(proposal.candidates, changes), choice };
  });

const mapOverlay = ({ frame, isReplay, proposals, flags, accepted, typed }: Overlay, changes: ChangeDesc): Overlay => ({
  frame: isReplay ? [] : mapAllIntact(frame, changes),
  isReplay: false,
  heat: [],
  proposals: mapProposals(proposals, changes),
  flags: mapAllIntact(flags, changes),
  accepted,
  typed: typed.composeDesc(changes),
});

export const overlay = StateField.define<Overlay>({
  create: emptyOverlay,
  update: (before, { changes, docChanged, effects }) =>
    effects.reduce(
      (value, effect) => (effect.is(setOverlay) ? { ...value, ...effect.value } : value),
      docChanged ? mapOverlay(before, changes.desc) : before,
    ),
});

export const proposalsOf = (state: EditorState) => state.field(overlay).proposals;
