// The edits that wait for the user. They are part of the document's state: stored with it, and in its undo history.
import { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { type Editor, dispatchUndoStep, undoable } from "./editor";
import { addMask, markers } from "./gaps";
import { isReplaying, overlay, setOverlay } from "./overlay";
import { type Proposal, chosenOf, mapCandidates } from "./proposals";
import type { Run } from "./record";
import { type Span, changedSpans, colliding, mapIntact, mapWide, moved, overlapping, sameAs } from "./spans";

export type Flag = Span & Omit<Schemas["Flag"], "start" | "end">;

export interface Review {
  proposals: Proposal[];
  // Suggestions when none is convincing: offered, but not proposed.
  weak: Proposal[];
  flags: Flag[];
  // Those that the proposals came of, the latest last.
  runs: Run[];
}

export const NO_REVIEW: Review = { proposals: [], weak: [], flags: [], runs: [] };
export const setReview = StateEffect.define<Partial<Review>>();
export const chooseNext = StateEffect.define<string>();
const restoreReview = StateEffect.define<Review>();

function mapReview({ proposals, weak, flags, runs }: Review, transaction: Transaction): Review {
  const { changes } = transaction;
  const follow = <T extends Span>(span: T) => moved(span, transaction) ?? mapIntact(span, changes);
  // The checks were run on the text as it was, with the edits of its review.
  const isChecked = transaction.isUserEvent("input.accept");
  const followed = (all: Proposal[]) =>
    mapCandidates(all, (one) => follow(isChecked ? one : { ...one, passes: false }));
  const scope = (selection: Span) => moved(selection, transaction) ?? mapWide(selection, changes);
  return {
    proposals: followed(proposals),
    weak: followed(weak),
    flags: flags.flatMap((flag) => follow(flag) ?? []),
    runs: runs.map((run) => (run.selection ? { ...run, selection: scope(run.selection) } : run)),
  };
}

// Choosing an alternative is no undo step, so undo leaves the choice.
function withChoices(restored: Review, { proposals: current }: Review): Review {
  const proposals = restored.proposals.map((proposal) => {
    const same = current.find(({ id }) => id === proposal.id);
    return same?.candidates.length === proposal.candidates.length ? { ...proposal, choice: same.choice } : proposal;
  });
  return { ...restored, proposals };
}

export const review = StateField.define<Review>({
  create: () => NO_REVIEW,
  update(before, transaction) {
    let after = transaction.docChanged ? mapReview(before, transaction) : before;
    for (const effect of transaction.effects) {
      if (effect.is(setReview)) after = { ...after, ...effect.value };
      if (effect.is(restoreReview)) after = withChoices(effect.value, before);
      if (effect.is(chooseNext)) {
        const next = (one: Proposal) => ({ ...one, choice: (one.choice + 1) % one.candidates.length });
        after = { ...after, proposals: after.proposals.map((one) => (one.id === effect.value ? next(one) : one)) };
      }
    }
    if (after === before) return before;
    const inUse = new Set([...after.proposals, ...after.weak].map(({ runId }) => runId));
    return { ...after, runs: after.runs.filter(({ id }) => inUse.has(id)) };
  },
});

export const proposalsOf = (state: EditorState) => state.field(review).proposals;
export const runOf = (state: EditorState, { runId }: Proposal) =>
  state.field(review).runs.find(({ id }) => id === runId);

// Those that no frame covers. Only what is on show can be accepted or rejected.
export function shownProposals(state: EditorState) {
  const { frame } = state.field(overlay);
  return isReplaying(state) ? [] : proposalsOf(state).filter((one) => !frame.some(colliding(chosenOf(one))));
}

// The cursor skips an edit or a frame whole, so a key that deletes would take all the hidden text under it.
const keepHiddenText = EditorState.transactionFilter.of((transaction) => {
  const { startState: state, changes } = transaction;
  const isKey = transaction.isUserEvent("delete.backward") || transaction.isUserEvent("delete.forward");
  if (!isKey || !state.selection.main.empty) return transaction;
  const isDeleted = (span: Span) => changedSpans(changes).some(overlapping(span));
  const covered = state.field(overlay).frame.filter(isDeleted);
  if (covered.length && isReplaying(state)) return { effects: setOverlay.of({ frame: [], replayed: undefined }) };
  if (covered.some((gap) => !state.field(markers).some(sameAs(gap)))) return [];
  const hit = shownProposals(state).filter((one) => isDeleted(chosenOf(one)));
  return hit.length ? { effects: without(state, hit) } : transaction;
});

export const reviewState = [review, undoable(review, restoreReview, setReview), keepHiddenText];

const named = (state: EditorState, id?: string) => shownProposals(state).filter((one) => !id || one.id === id);
const without = (state: EditorState, ended: Proposal[]) =>
  setReview.of({ proposals: proposalsOf(state).filter((proposal) => !ended.includes(proposal)) });

export function nearestProposal(state: EditorState) {
  const { head } = state.selection.main;
  const distance = (proposal: Proposal) => Math.max(chosenOf(proposal).from - head, head - chosenOf(proposal).to, 0);
  return shownProposals(state).toSorted((a, b) => distance(a) - distance(b))[0];
}

// One edit, or all when `id` is left out. `mask` is a part of the new text to mask again, in the offsets that it will have.
export function accept(editor: Editor, id?: string, mask?: Span) {
  const { state } = editor;
  const ended = named(state, id);
  if (!ended.length) return false;
  const changes = state.changes(ended.map(chosenOf).map(({ from, to, text }) => ({ from, to, insert: text })));
  const others = proposalsOf(state).filter((proposal) => !ended.includes(proposal));
  const left = setReview.of({ proposals: mapCandidates(others, (candidate) => mapIntact(candidate, changes)) });
  dispatchUndoStep(editor, { changes, effects: mask ? [left, addMask.of(mask)] : left, userEvent: "input.accept" });
  return true;
}

export function reject(editor: Editor, id?: string) {
  const ended = named(editor.state, id);
  if (ended.length) dispatchUndoStep(editor, { effects: without(editor.state, ended) });
  return ended.length > 0;
}

export const nextAlternative = (editor: Editor, id: string) =>
  editor.dispatch({ effects: chooseNext.of(id), annotations: Transaction.addToHistory.of(false) });

// Two edits of one place cannot both wait, so the earlier gives way.
export function joined(waiting: Proposal[], added: Proposal[]) {
  const taken = added.flatMap(({ candidates }) => candidates);
  return [
    ...mapCandidates(waiting, (candidate) => (taken.some(colliding(candidate)) ? undefined : candidate)),
    ...added,
  ];
}

export function showWeakProposals(editor: Editor) {
  const { proposals, weak } = editor.state.field(review);
  dispatchUndoStep(editor, { effects: setReview.of({ proposals: joined(proposals, weak), weak: [] }) });
}
