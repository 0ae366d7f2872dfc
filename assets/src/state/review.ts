// What the user does with proposals: with one, or with all when `id` is left out.
import type { EditorState } from "@codemirror/state";
import { type Editor, dispatchUndoStep } from "./editor";
import { addMask } from "./gaps";
import { mapProposals, overlay, proposalsOf, setOverlay } from "./overlay";
import { type Proposal, chosenOf } from "./proposals";
import type { Span } from "./spans";

function partition(state: EditorState, id?: number) {
  const named = proposalsOf(state).filter((proposal) => id === undefined || proposal.id === id);
  return { named, others: proposalsOf(state).filter((proposal) => !named.includes(proposal)) };
}

export function nearestProposal(state: EditorState) {
  const { head } = state.selection.main;
  const distance = (proposal: Proposal) => Math.max(chosenOf(proposal).from - head, head - chosenOf(proposal).to, 0);
  return proposalsOf(state).toSorted((a, b) => distance(a) - distance(b))[0];
}

// `mask` is a part of the new text to mask again, in the offsets that it will have.
export function accept(editor: Editor, id?: number, mask?: Span) {
  const { state } = editor;
  const { named, others } = partition(state, id);
  if (!named.length) return false;
  const changes = state.changes(named.map(chosenOf).map(({ from, to, text }) => ({ from, to, insert: text })));
  const accepted = [...state.field(overlay).accepted, ...named];
  const review = setOverlay.of({ proposals: mapProposals(others, changes), accepted });
  dispatchUndoStep(editor, { changes, effects: mask ? [review, addMask.of(mask)] : review, userEvent: "input.accept" });
  return true;
}

export function reject(editor: Editor, id?: number) {
  const { named, others } = partition(editor.state, id);
  if (named.length) editor.dispatch({ effects: setOverlay.of({ proposals: others }) });
  return named.length > 0;
}

export function nextAlternative(editor: Editor, id: number) {
  const proposals = proposalsOf(editor.state).map((proposal) =>
    proposal.id === id ? { ...proposal, choice: (proposal.choice + 1) % proposal.candidates.length } : proposal,
  );
  editor.dispatch({ effects: setOverlay.of({ proposals }) });
}
