// The masks and waiting edits of a passage that is cut come back with it when it is pasted.
import { EditorState, StateField, type Transaction } from "@codemirror/state";
import { type Gap, masks, setMasks } from "./gaps";
import { type Candidate, mapCandidates } from "./proposals";
import { type Review, joined, review, setReview } from "./review";
import { type Span, changedSpans, within } from "./spans";

// Spans count from the start of `text`.
type Passage = Omit<Review, "declined"> & { text: string; masks: Gap[] };

const shifted = <T extends Span>(span: T, by: number) => ({ ...span, from: span.from + by, to: span.to + by });

function passageCut({ startState, changes }: Transaction): Passage | null {
  const [span, ...others] = changedSpans(changes);
  if (!span || others.length) return null;
  // An insertion at an edge is the neighbour's. Lines that head the passage are its own, as a comment is a function's,
  // unless the passage starts a block: a docstring there belongs to the line above.
  const { doc } = startState;
  const { number } = doc.lineAt(span.from);
  const [above = 0, first = 0] = [Math.max(1, number - 1), number].map((line) => doc.line(line).text.search(/\S/));
  const isHead = (text: string) => /\n[ \t]*$/.test(text) && !(0 <= above && above < first);
  const isInside = ({ from, to, text }: Candidate) =>
    within(span)({ from, to }) && (from < to || (from < span.to && (span.from < from || isHead(text))));
  const { proposals, flags, runs } = startState.field(review);
  const own = <T extends Span>(spans: T[]) => spans.filter(within(span)).map((one) => shifted(one, -span.from));
  return {
    text: startState.sliceDoc(span.from, span.to),
    masks: own(startState.field(masks)),
    proposals: mapCandidates(proposals, (one) =>
      isInside(one) ? { ...shifted(one, -span.from), passes: false } : undefined,
    ),
    flags: own(flags),
    runs,
  };
}

export const cutPassage = StateField.define<Passage | null>({
  create: () => null,
  update(before, transaction) {
    if (transaction.isUserEvent("delete.cut")) return passageCut(transaction);
    return transaction.isUserEvent("undo") || pastedAt(transaction, before) !== undefined ? null : before;
  },
});

// Where the passage starts, if it is what was pasted. A whole line may gain or lose its break on the way.
function pastedAt(transaction: Transaction, passage: Passage | null) {
  let start: number | undefined;
  if (!passage || !transaction.isUserEvent("input.paste")) return start;
  transaction.changes.iterChanges((_from, _to, at, _end, inserted) => {
    if ([passage.text, `${passage.text}\n`].includes(inserted.toString())) start ??= at;
  });
  return start;
}

const pasteBack = EditorState.transactionExtender.of((transaction) => {
  const passage = transaction.startState.field(cutPassage);
  const start = pastedAt(transaction, passage);
  if (!passage || start === undefined) return null;
  const { state } = transaction;
  const { proposals, flags, runs } = state.field(review);
  const placed = <T extends Span>(span: T) => shifted(span, start);
  const selection = placed({ from: 0, to: passage.text.length });
  const back = passage.proposals.filter(({ id }) => !proposals.some((one) => one.id === id));
  const ended = passage.runs.filter(({ id }) => !runs.some((run) => run.id === id));
  return {
    effects: [
      setMasks.of([...state.field(masks), ...passage.masks.map(placed)]),
      setReview.of({
        proposals: joined(proposals, mapCandidates(back, placed)),
        flags: [...flags, ...passage.flags.map(placed)],
        runs: [...ended.map((run) => ({ ...run, selection: run.selection && selection })), ...runs],
      }),
    ],
  };
});

export const clipboardState = [cutPassage, pasteBack];
