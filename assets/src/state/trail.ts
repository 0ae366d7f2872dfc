// What has been done to the text since a run began, by which its spans are found again. Changes are composed, but a
// move is kept apart, since as a change it is only a deletion and an insertion.
import type { ChangeDesc, Text, Transaction } from "@codemirror/state";
import { type Span, followEdit, isMove, mapEdit, mapIntact, mapWide, moved } from "./spans";

// `doc` is the text before it.
type Leg = { changes: ChangeDesc; doc: Text; move?: Transaction };

export class Trail {
  constructor(private legs: Leg[] = []) {}

  get isEmpty() {
    return this.legs.every(({ changes }) => changes.empty);
  }

  after(transaction: Transaction) {
    const [{ changes, startState }, last] = [transaction, this.legs.at(-1)];
    const leg = { changes: changes.desc, doc: startState.doc, move: isMove(transaction) ? transaction : undefined };
    if (!last || last.move || leg.move) return new Trail([...this.legs, leg]);
    return new Trail(this.legs.with(-1, { ...last, changes: last.changes.composeDesc(changes.desc) }));
  }

  // Those whose text has not changed.
  intact<T extends Span>(spans: T[]) {
    const map = (span: T, { changes, move }: Leg) => (move && moved(span, move)) ?? mapIntact(span, changes);
    return spans.flatMap((span) => this.follow(span, map) ?? []);
  }

  // With what is typed at its edges, and whatever has replaced it.
  wide<T extends Span>(span: T) {
    return this.follow(span, (at, { changes, move }) => (move && moved(at, move)) ?? mapWide(at, changes))!;
  }

  // Unless the text that it depends on has changed.
  edit<T extends Span>(edit: T) {
    return this.follow(edit, (at, { changes, doc, move }) =>
      move ? followEdit(at, move) : mapEdit(at, changes, doc.sliceString.bind(doc)),
    );
  }

  private follow<T extends Span>(span: T, map: (span: T, leg: Leg) => T | undefined) {
    return this.legs.reduce<T | undefined>((at, leg) => at && map(at, leg), span);
  }
}
