// Frames and proposals. They are drawn over the document, which changes only on accept,
// so no failure can cost the user any text.
import { isolateHistory } from "@codemirror/commands";
import { ChangeSet, StateEffect, StateField } from "@codemirror/state";
import { addMask, mapRange } from "./gaps.js";

// `frame` is the gaps to draw, each with its `pieces`. A proposal has an `id`, `candidates` and a `choice`;
// each candidate has its own range. `since` is what was typed after the latest run's request.
export const setOverlay = StateEffect.define();

function isTouched(range, changes) {
  let touched = false;
  changes.iterChangedRanges((from, to) => (touched ||= from < range.to && range.from < to));
  return touched;
}

// Where a range is now, unless its text has changed.
export function followed(range, changes) {
  if (isTouched(range, changes)) return undefined;
  const point = changes.mapPos(range.from, -1);
  return range.from === range.to ? { ...range, from: point, to: point } : mapRange(range, changes);
}

function followedProposal(proposal, changes) {
  const candidates = proposal.candidates.map((candidate) => followed(candidate, changes));
  const chosen = candidates[proposal.choice];
  const kept = candidates.filter(Boolean);
  return chosen && { ...proposal, candidates: kept, choice: kept.indexOf(chosen) };
}

export const overlay = StateField.define({
  create: ({ doc }) => ({ frame: [], isReplay: false, proposals: [], since: ChangeSet.empty(doc.length).desc }),
  update(before, { changes, docChanged, effects }) {
    let after = before;
    if (docChanged) {
      after = {
        frame: before.isReplay ? [] : before.frame.map((gap) => followed(gap, changes)).filter(Boolean),
        isReplay: false,
        proposals: before.proposals.map((proposal) => followedProposal(proposal, changes)).filter(Boolean),
        since: before.since.composeDesc(changes.desc),
      };
    }
    return effects.reduce((value, effect) => (effect.is(setOverlay) ? { ...value, ...effect.value } : value), after);
  },
});

export const proposalsOf = (state) => state.field(overlay).proposals;
export const chosenOf = ({ candidates, choice }) => candidates[choice];
export const setProposals = (view, proposals) => view.dispatch({ effects: setOverlay.of({ proposals }) });

export function nearestProposal(state) {
  const { head } = state.selection.main;
  const distance = (proposal) => Math.max(chosenOf(proposal).from - head, head - chosenOf(proposal).to, 0);
  return proposalsOf(state).toSorted((a, b) => distance(a) - distance(b))[0];
}

// These act on one proposal, or on all when `id` is left out.
const named = (state, id) => proposalsOf(state).filter((proposal) => id === undefined || proposal.id === id);
const others = (state, id) => proposalsOf(state).filter((proposal) => id !== undefined && proposal.id !== id);

function write(view, id, changes, effects = []) {
  const mapped = view.state.changes(changes);
  const proposals = others(view.state, id).map((proposal) => followedProposal(proposal, mapped));
  view.dispatch({
    changes,
    effects: [setOverlay.of({ proposals: proposals.filter(Boolean) }), ...effects],
    annotations: isolateHistory.of("full"),
    userEvent: "input.accept",
  });
}

export function accept(view, id) {
  const accepted = named(view.state, id).map(chosenOf);
  if (!accepted.length) return false;
  for (const { take, key } of accepted) take.accepted.add(key);
  write(
    view,
    id,
    accepted.map(({ from, to, text }) => ({ from, to, insert: text })),
  );
  return true;
}

// Accepts a proposal, with a part of its text masked again.
export function acceptMasking(view, id, start, end) {
  const { from, to, text, take, key } = chosenOf(named(view.state, id)[0]);
  take.accepted.add(key);
  write(view, id, { from, to, insert: text }, [addMask.of({ from: from + start, to: from + end })]);
}

export function reject(view, id) {
  if (!named(view.state, id).length) return false;
  setProposals(view, others(view.state, id));
  return true;
}

export function turn(view, id, by = 1) {
  const turned = named(view.state, id);
  const next = (proposal) => {
    const count = proposal.candidates.length;
    return { ...proposal, choice: (proposal.choice + by + count) % count };
  };
  setProposals(
    view,
    proposalsOf(view.state).map((proposal) => (turned.includes(proposal) ? next(proposal) : proposal)),
  );
}
