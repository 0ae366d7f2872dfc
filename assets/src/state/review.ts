// The edits that wait for the user. They are part of the document's state: stored with it, and in its undo history.
import { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { changesChecks } from "./details";
import { type Editor, dispatchUndoStep, undoable } from "./editor";
import { addMask, gapsOf, markers } from "./gaps";
import { isReplaying, overlay, setOverlay } from "./overlay";
import { type Proposal, chosenOf, isHeld, mapCandidates } from "./proposals";
import type { Run } from "./record";
import { type Span, changedSpans, colliding, followEdit, footingOf, mapIntact, mapWide, moved } from "./spans";
import { overlapping, sameAs } from "./spans";

export type Flag = Span & Omit<Schemas["Flag"], "start" | "end">;

export interface Review {
  proposals: Proposal[];
  flags: Flag[];
  // Those that the proposals came of, the latest last.
  runs: Run[];
  // The gaps that have had their answer, and got no edit or lost it, while other edits still wait.
  declined: Span[];
}

export const NO_REVIEW: Review = { proposals: [], flags: [], runs: [], declined: [] };
export const setReview = StateEffect.define<Partial<Review>>();
export const chooseNext = StateEffect.define<string>();
const restoreReview = StateEffect.define<Review>();

function mapReview({ proposals, flags, runs, declined }: Review, transaction: Transaction): Review {
  const scope = (selection: Span) => moved(selection, transaction) ?? mapWide(selection, transaction.changes);
  return {
    proposals: mapCandidates(unchecked(proposals), (candidate) => followEdit(candidate, transaction)),
    flags: flags.flatMap((flag) => followEdit(flag, transaction) ?? []),
    runs: runs.map((run) => (run.selection ? { ...run, selection: scope(run.selection) } : run)),
    declined: declined.flatMap((gap) => followEdit(gap, transaction) ?? []),
  };
}

// The checks were run on the text as it was, with all the edits of their run.
const unchecked = (proposals: Proposal[], isSpared = (_: Proposal) => false) =>
  proposals.map((proposal) =>
    isSpared(proposal) || !proposal.candidates.some(({ passes }) => passes)
      ? proposal
      : { ...proposal, candidates: proposal.candidates.map((one) => ({ ...one, passes: false })) },
  );

function withNextChosen(proposals: Proposal[], id: string) {
  const runId = proposals.find((one) => one.id === id)?.runId;
  return unchecked(proposals, (one) => one.id === id || one.runId !== runId).map((one) => {
    const choice = (one.choice + 1) % one.candidates.length;
    return one.id === id ? { ...one, choice, furthest: Math.max(choice, one.furthest ?? 0) } : one;
  });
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
    if (changesChecks(transaction)) after = { ...after, proposals: unchecked(after.proposals) };
    for (const effect of transaction.effects) {
      if (effect.is(setReview)) after = { ...after, ...effect.value };
      if (effect.is(restoreReview)) after = withChoices(effect.value, before);
      if (effect.is(chooseNext)) after = { ...after, proposals: withNextChosen(after.proposals, effect.value) };
    }
    if (after === before) return before;
    const inUse = new Set(after.proposals.map(({ runId }) => runId));
    return { ...after, runs: after.runs.filter(({ id }) => inUse.has(id)), declined: inUse.size ? after.declined : [] };
  },
});

const markRejected = StateEffect.define<Proposal[]>();

// What has just been rejected of one run, so that Retry can ask for something else.
export const rejected = StateField.define<{ run: Run; proposals: Proposal[] } | undefined>({
  create: () => undefined,
  update(before, { docChanged, effects, startState }) {
    const ended = effects.find((effect) => effect.is(markRejected))?.value;
    const run = ended && startState.field(review).runs.findLast(({ id }) => ended.some(({ runId }) => runId === id));
    const all = [...(before?.proposals ?? []), ...(ended ?? [])];
    if (run) return { run, proposals: all.filter(({ runId }) => runId === run.id) };
    const isStale = docChanged || effects.some((effect) => effect.is(setReview) || effect.is(restoreReview));
    return isStale ? undefined : before;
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

// The cursor skips an edit or a frame whole, so a key that deletes would take all the hidden text under it, or the
// line break that an insertion stands on.
const keepHiddenText = EditorState.transactionFilter.of((transaction) => {
  const { startState: state, changes } = transaction;
  const isKey = transaction.isUserEvent("delete.backward") || transaction.isUserEvent("delete.forward");
  if (!isKey || !state.selection.main.empty) return transaction;
  const isDeleted = (span: Span) => changedSpans(changes).some(overlapping(span));
  const covered = state.field(overlay).frame.filter(isDeleted);
  if (covered.length && isReplaying(state)) return { effects: setOverlay.of({ frame: [], replayed: undefined }) };
  if (covered.some((gap) => !state.field(markers).some(sameAs(gap)))) return [];
  const { head } = state.selection.main;
  const isBeside = ({ from, to }: Span) =>
    !(state.sliceDoc(Math.min(head, from), from) + state.sliceDoc(to, Math.max(head, to))).trim();
  const isHit = (span: Span) => isBeside(span) && isDeleted(footingOf(span, state.sliceDoc.bind(state)));
  const hit = shownProposals(state).filter((one) => isHit(chosenOf(one)));
  return hit.length ? { effects: without(state, hit), userEvent: "reject.key" } : transaction;
});

export const reviewState = [review, rejected, undoable(review, restoreReview, setReview), keepHiddenText];

const named = (state: EditorState, id?: string) => shownProposals(state).filter((one) => !id || one.id === id);
function without(state: EditorState, ended: Proposal[]) {
  const left = proposalsOf(state).filter((proposal) => !ended.includes(proposal));
  const proposals = unchecked(left, ({ runId }) => ended.every((one) => one.runId !== runId));
  const gaps = gapsOf(state).filter((gap) => ended.map(chosenOf).some(overlapping(gap)));
  const declined = [...state.field(review).declined, ...gaps.map(({ from, to }) => ({ from, to }))];
  return [setReview.of({ proposals, declined }), markRejected.of(ended)];
}

// What accepting them all takes. Suggestions come once nothing sure waits, and what is held never.
export function acceptable(state: EditorState) {
  const free = shownProposals(state).filter((one) => !isHeld(one));
  const sure = free.filter(({ isSuggestion }) => !isSuggestion);
  return sure.length ? sure : free;
}

// The edits of these ids, or else all that are acceptable.
// `mask` is a part of the new text to mask again, in the offsets that it will have.
export function accept(editor: Editor, ids?: string | string[], mask?: Span) {
  const { state } = editor;
  const ended = ids ? shownProposals(state).filter(({ id }) => [ids].flat().includes(id)) : acceptable(state);
  if (!ended.length) return false;
  const changes = state.changes(ended.map(chosenOf).map(({ from, to, text }) => ({ from, to, insert: text })));
  const others = proposalsOf(state).filter((proposal) => !ended.includes(proposal));
  const isOfSameRun = ({ runId }: Proposal) => ended.every((one) => one.runId === runId);
  const left = setReview.of({
    proposals: mapCandidates(unchecked(others, isOfSameRun), (candidate) => mapIntact(candidate, changes)),
  });
  const effects = mask ? [left, addMask.of(mask)] : left;
  // Writing goes on after text that was added at the cursor.
  const { empty, head } = state.selection.main;
  const isAtCursor = empty && ended.map(chosenOf).some(sameAs({ from: head, to: head }));
  const selection = isAtCursor ? { anchor: changes.mapPos(head, 1) } : undefined;
  dispatchUndoStep(editor, { changes, effects, selection, userEvent: "input.accept" });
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
