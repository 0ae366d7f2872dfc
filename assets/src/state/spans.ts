// Spans of text in UTF-16 units, as CodeMirror counts, and how they move through edits.
import type { ChangeDesc, Transaction } from "@codemirror/state";

export type Span = { from: number; to: number };

export const keyOf = ({ from, to }: Span) => `${from}:${to}`;
export const sameAs = (a: Span) => (b: Span) => a.from === b.from && a.to === b.to;
export const overlapping = (a: Span) => (b: Span) => a.from < b.to && b.from < a.to;
// Unlike an overlap, this also holds for two empty spans at one point.
export const colliding = (a: Span) => (b: Span) => overlapping(a)(b) || sameAs(a)(b);
export const touching = (a: Span) => (b: Span) => a.from <= b.to && b.from <= a.to;
export const within = (outer: Span) => (inner: Span) => outer.from <= inner.from && inner.to <= outer.to;
export const inOrder = <T extends Span>(spans: T[]) => spans.toSorted((a, b) => a.from - b.from);

// In the offsets of the text before the changes.
export function changedSpans(changes: ChangeDesc) {
  const spans: Span[] = [];
  changes.iterChangedRanges((from, to) => spans.push({ from, to }));
  return spans;
}

export const replacesAll = (changes: ChangeDesc, changed = changedSpans(changes)) =>
  changed.some(sameAs({ from: 0, to: changes.length }));

// What is left of a span, if anything. Text typed at either edge stays outside it.
export function mapSpan<T extends Span>(span: T, changes: ChangeDesc) {
  const [from, to] = [changes.mapPos(span.from, 1), changes.mapPos(span.to, -1)];
  return from < to ? { ...span, from, to } : undefined;
}

// Where a span is now, unless its text has changed.
export function mapIntact<T extends Span>(span: T, changes: ChangeDesc) {
  const changed = changedSpans(changes);
  if (changed.some(overlapping(span)) || (changes.length && replacesAll(changes, changed))) return undefined;
  const point = changes.mapPos(span.from, -1);
  return span.from === span.to ? { ...span, from: point, to: point } : mapSpan(span, changes);
}

type Read = (from: number, to: number) => string;
const LONGEST_INDENT = 200;

// The text that an edit depends on. One that replaces no words, as a docstring does, fits only the word or the layout
// on each side.
export function footingOf({ from, to }: Span, read: Read): Span {
  if (read(from, to).trim()) return { from, to };
  const before = read(Math.max(0, from - LONGEST_INDENT), from).match(/[ \t]*\n[ \t]*$|[ \t]+$|\S+$/)?.[0] ?? "";
  const after = read(to, to + LONGEST_INDENT).match(/^([ \t]*\n[ \t]*|[ \t]+|\S+)/)?.[0] ?? "";
  return { from: from - before.length, to: to + after.length };
}

// Where an edit is now, unless the text that it depends on has changed. `read` gives the text before the changes.
export function mapEdit<T extends Span>(edit: T, changes: ChangeDesc, read: Read) {
  const footing = footingOf(edit, read);
  const isUpset = (changed: Span) => overlapping(footing)(changed) || touching(edit)(changed);
  return !sameAs(edit)(footing) && changedSpans(changes).some(isUpset) ? undefined : mapIntact(edit, changes);
}

// As `mapEdit`, but an edit also goes along with text that is moved.
export function followEdit<T extends Span>(edit: T, transaction: Transaction) {
  const { changes, startState } = transaction;
  const read: Read = (from, to) => startState.sliceDoc(from, to);
  const footing = footingOf(edit, read);
  if (sameAs(edit)(footing)) return moved(edit, transaction) ?? mapIntact(edit, changes);
  if (!isMove(transaction)) return mapEdit(edit, changes, read);
  // Lines are often laid out alike, so the words on each side must have come along too.
  const { doc } = startState;
  const lines = { from: doc.lineAt(footing.from).from, to: doc.lineAt(footing.to).to };
  const by = (moved(lines, transaction)?.from ?? NaN) - lines.from;
  return Number.isNaN(by) ? undefined : { ...edit, from: edit.from + by, to: edit.to + by };
}

// With what is typed at its edges, and whatever has replaced it.
export const mapWide = <T extends Span>(span: T, changes: ChangeDesc) => ({
  ...span,
  from: changes.mapPos(span.from, -1),
  to: changes.mapPos(span.to, 1),
});

// CodeMirror moves a line, or dragged text, by deleting it and inserting it elsewhere. So does undoing that.
export function isMove(transaction: Transaction) {
  if (!transaction.isUserEvent("undo") && !transaction.isUserEvent("redo")) return transaction.isUserEvent("move");
  const { changes } = transaction;
  const [one, other, ...more] = changedSpans(changes).map(({ from, to }) => from === to);
  return changes.length === changes.newLength && other !== undefined && one !== other && !more.length;
}

// Where a span went in a move.
export function moved<T extends Span>(span: T, transaction: Transaction) {
  if (!isMove(transaction)) return undefined;
  const { changes, startState, newDoc } = transaction;
  let from = changes.mapPos(span.from, 1);
  const source = changedSpans(changes).find((cut) => cut.from <= span.from && span.from < cut.to);
  if (source) {
    const cut = startState.sliceDoc(source.from, source.to);
    const start = source.from + cut.indexOf(cut.trim());
    changes.iterChanges((_from, _to, at, _end, inserted) => {
      const index = inserted.toString().indexOf(cut.trim());
      if (index >= 0) from = at + index + span.from - start;
    });
  }
  const to = from + span.to - span.from;
  const isThere = from >= 0 && to <= newDoc.length;
  return isThere && newDoc.sliceString(from, to) === startState.sliceDoc(span.from, span.to)
    ? { ...span, from, to }
    : undefined;
}

export const mapAllIntact = <T extends Span>(spans: T[], changes: ChangeDesc) =>
  spans.flatMap((span) => mapIntact(span, changes) ?? []);
