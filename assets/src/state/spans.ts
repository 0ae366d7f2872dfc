// Spans of text in UTF-16 units, as CodeMirror counts, and how they move through edits.
import type { ChangeDesc } from "@codemirror/state";

export type Span = { from: number; to: number };

export const keyOf = ({ from, to }: Span) => `${from}:${to}`;
export const sameAs = (a: Span) => (b: Span) => a.from === b.from && a.to === b.to;
export const overlapping = (a: Span) => (b: Span) => a.from < b.to && b.from < a.to;
// Unlike an overlap, this also holds for two empty spans at one point.
export const colliding = (a: Span) => (b: Span) => overlapping(a)(b) || sameAs(a)(b);
export const inOrder = <T extends Span>(spans: T[]) => spans.toSorted((a, b) => a.from - b.from);

// In the offsets of the text before the changes.
export function changedSpans(changes: ChangeDesc) {
  const spans: Span[] = [];
  changes.iterChangedRanges((from, to) => spans.push({ from, to }));
  return spans;
}

// What is left of a span, if anything. Text typed at either edge stays outside it.
export function mapSpan<T extends Span>(span: T, changes: ChangeDesc) {
  const [from, to] = [changes.mapPos(span.from, 1), changes.mapPos(span.to, -1)];
  return from < to ? { ...span, from, to } : undefined;
}

// Where a span is now, unless its text has changed.
export function mapIntact<T extends Span>(span: T, changes: ChangeDesc) {
  if (changedSpans(changes).some(overlapping(span))) return undefined;
  const point = changes.mapPos(span.from, -1);
  return span.from === span.to ? { ...span, from: point, to: point } : mapSpan(span, changes);
}

export const mapAllIntact = <T extends Span>(spans: T[], changes: ChangeDesc) =>
  spans.flatMap((span) => mapIntact(span, changes) ?? []);
