// Edits that ended without the user's say. The news outlasts further typing, or it would never be read.
import { type EditorState, StateField, type Transaction } from "@codemirror/state";
import { cutPassage } from "./clipboard";
import { isRunning } from "./overlay";
import { proposalsOf, setReview } from "./review";
import { counted } from "./wording";

const CAUSES = {
  text: (edits: string) => `${edits} withdrawn, because the text there changed; Undo takes that back.`,
  cut: (edits: string) => `${edits} cut with the text, until you paste it.`,
  key: (edits: string) => `${edits} beside the cursor rejected, and no text deleted; Undo takes that back.`,
  tab: (edits: string) => `${edits} dealt with in another tab.`,
};
type Withdrawal = { id: string; cause: keyof typeof CAUSES };

function causeOf(transaction: Transaction, id: string): Withdrawal["cause"] {
  if (transaction.isUserEvent("sync")) return "tab";
  if (transaction.isUserEvent("reject.key")) return "key";
  return transaction.state.field(cutPassage)?.proposals.some((one) => one.id === id) ? "cut" : "text";
}

export const withdrawals = StateField.define<Withdrawal[]>({
  create: () => [],
  update(before, transaction) {
    const { docChanged, effects, startState } = transaction;
    const isAny = (...events: string[]) => events.some((event) => transaction.isUserEvent(event));
    if (isAny("undo", "redo", "input.accept")) return [];
    // The user has gone on, to a run or to another edit. A result that arrives is not the user's doing.
    const goesOn = !isRunning(startState) && (isRunning(transaction.state) || effects.some((one) => one.is(setReview)));
    if (!docChanged && !isAny("sync", "reject.key")) return goesOn ? [] : before;
    const waiting = new Set(proposalsOf(transaction.state).map(({ id }) => id));
    const all = [...before, ...proposalsOf(startState)].filter(({ id }) => !waiting.has(id));
    return all.map((one) => ("cause" in one ? one : { id: one.id, cause: causeOf(transaction, one.id) }));
  },
});

export const withdrawalText = (state: EditorState) =>
  Object.entries(CAUSES)
    .flatMap(([cause, sentence]) => {
      const { length } = state.field(withdrawals).filter((one) => one.cause === cause);
      return length ? sentence(counted(length, "edit")) : [];
    })
    .join(" ");
