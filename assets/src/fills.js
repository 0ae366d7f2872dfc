// Fills in progress and fills under review. They are drawn over their gaps; the document itself
// changes only on accept, so no failure can cost the user any text.
import { isolateHistory } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";
import { gapsOf, mapRange, removeMask } from "./gaps.js";

// A fill is a gap with an `id`, and `pieces` while it runs or `candidates` and `choice` after.
export const setFills = StateEffect.define();

function untouched(fill, changes) {
  let touched = false;
  changes.iterChangedRanges((from, to) => (touched ||= from < fill.to && fill.from < to));
  return !touched;
}

export const fills = StateField.define({
  create: () => [],
  update(before, transaction) {
    const replacement = transaction.effects.find((effect) => effect.is(setFills));
    if (replacement) return replacement.value;
    const { changes, docChanged, effects, state } = transaction;
    if (!before.length || !(docChanged || effects.length)) return before;
    const gaps = gapsOf(state);
    return before
      .filter((fill) => untouched(fill, changes))
      .map((fill) => mapRange(fill, changes))
      .filter((fill) => gaps.some((gap) => gap.from === fill.from && gap.to === fill.to));
  },
});

export const proposalsOf = (state) => state.field(fills).filter((fill) => fill.candidates);

// `change` returns the new fill, or null to drop it.
export function updateFills(view, change, effects = []) {
  view.dispatch({ effects: [setFills.of(view.state.field(fills).map(change).filter(Boolean)), ...effects] });
}

const chosen = (state, id) => proposalsOf(state).filter((fill) => id === undefined || fill.id === id);

// These act on one proposal, or on all when `id` is left out.
export function accept(view, id) {
  const accepted = chosen(view.state, id);
  if (!accepted.length) return false;
  const changes = accepted.map(({ from, to, candidates, choice }) => ({ from, to, insert: candidates[choice].text }));
  view.dispatch({ changes, annotations: isolateHistory.of("full"), userEvent: "input.accept" });
  return true;
}

export function reject(view, id) {
  const rejected = chosen(view.state, id);
  if (!rejected.length) return false;
  updateFills(view, (fill) => (rejected.includes(fill) ? null : fill));
  return true;
}

export function nextAlternative(view, id) {
  const turned = chosen(view.state, id);
  if (!turned.length) return false;
  updateFills(view, (fill) =>
    turned.includes(fill) ? { ...fill, choice: (fill.choice + 1) % fill.candidates.length } : fill,
  );
  return true;
}

// `editFor` gives a fill's edit. One with none came back as it was, and its mask is lifted.
export function review(view, editFor) {
  const unchanged = view.state.field(fills).filter((fill) => !editFor(fill));
  const toProposal = (fill) => {
    const edit = editFor(fill);
    return edit && { ...fill, pieces: undefined, candidates: [edit, ...edit.alternatives], choice: 0 };
  };
  updateFills(view, toProposal, unchanged.map((fill) => removeMask.of(fill)));
  return unchanged.length;
}
