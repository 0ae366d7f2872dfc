// From a reply to the proposals that the user reviews. They are plain data, so that they can be stored.
import type { Kind, Piece, Schemas, WordDiff } from "../api/types";
import { type GapState, textOf } from "./pieces";
import type { RunRecord } from "./record";
import { type Span, keyOf, sameAs } from "./spans";

// `key` is the span that it had in its run's request. With `passes`, the checks were run with it, and all passed.
export type Candidate = GapState & {
  text: string;
  score: number;
  origin?: string | null;
  kind?: Kind | null;
  reason?: string | null;
  diff: WordDiff;
  key: string;
  passes?: boolean;
};
// `candidates[choice]` is on show, and each candidate has its own span.
export type Proposal = { id: number; runId: number; job: string; candidates: Candidate[]; choice: number };

let lastId = 0;

const plainPieces = (text: string): Piece[] =>
  (text.match(/\s*(\w+|\S)|\s+/gu) ?? []).map((word) => ({ text: word, state: "settled", p: 1 }));

// A proposal that loses its chosen candidate is dropped, so there always is one.
export const chosenOf = ({ candidates, choice }: Proposal) => candidates[choice]!;

// In the record's offsets. Suggestions exclude each other, so they are one proposal's alternatives,
// unless several edits go together.
export async function proposalsIn(
  record: RunRecord,
  { edits, suggestions, checks }: Schemas["Reply"],
  wordDiffs: (pairs: string[][]) => Promise<WordDiff[]>,
): Promise<Proposal[]> {
  const groups: Schemas["Suggestion"][][] =
    suggestions?.length && edits.length < 2
      ? [suggestions]
      : edits.map(({ alternatives = [], ...edit }) => [
          edit,
          ...alternatives.map((other) => ({ ...edit, origin: undefined, ...other })),
        ]);
  const spans = groups.map((group) => group.map(record.offsets.toSpan));
  const replaced = (span: Span) =>
    record.gaps.find(sameAs(span))?.isMarker ? "" : record.text.slice(span.from, span.to);
  const pairs = spans.flat().map((span) => [replaced(span), span.text]);
  const diffs = pairs.length ? await wordDiffs(pairs) : [];
  const passes = Boolean(edits.length && checks && checks.passed === checks.total);
  return spans.map((group) => {
    const candidates = group.map((span, index) => {
      const last = record.piecesAt(span);
      const pieces = last && textOf(last) === span.text ? last : plainPieces(span.text);
      return {
        ...span,
        key: keyOf(span),
        pieces,
        diff: diffs.shift() ?? [],
        passes: passes && (index === 0 || (group === spans[0] && groups[0] === suggestions)),
      };
    });
    return { id: ++lastId, runId: record.id, job: record.job.name, candidates, choice: 0 };
  });
}
