// From a reply to the proposals that the user reviews. They are plain data, so that they can be stored.
import type { Kind, Piece, Schemas, WordDiff } from "../api/types";
import { newId } from "./editor";
import { type GapState, textOf, withPins } from "./pieces";
import type { RunRecord } from "./record";
import { type Span, sameAs } from "./spans";

// With `passes`, the checks were run with it, and all passed.
export type Candidate = GapState & {
  text: string;
  score: number;
  origin?: string | null;
  proposed?: Schemas["Proposed"] | null;
  kind?: Kind | null;
  reason?: string | null;
  diff: WordDiff;
  passes?: boolean;
};
// `candidates[choice]` is on show, and each candidate has its own span.
export type Proposal = { id: string; runId: string; candidates: Candidate[]; choice: number };

const plainPieces = (text: string): Piece[] =>
  (text.match(/\s*(\w+|\S)|\s+/gu) ?? []).map((word) => ({ text: word, state: "settled", p: 1 }));

// A proposal that loses its chosen candidate is dropped, so there always is one.
export const chosenOf = ({ candidates, choice }: Proposal) => candidates[choice]!;

// What is left of proposals when each candidate is moved or dropped.
export const mapCandidates = (proposals: Proposal[], map: (candidate: Candidate) => Candidate | undefined) =>
  proposals.flatMap((proposal) => {
    const mapped = proposal.candidates.map(map);
    if (!mapped[proposal.choice]) return [];
    const choice = mapped.slice(0, proposal.choice).filter(Boolean).length;
    return { ...proposal, candidates: mapped.flatMap((candidate) => candidate ?? []), choice };
  });

// In the record's offsets. Suggestions exclude each other, so they are one proposal's alternatives,
// unless several edits go together.
export async function proposalsIn(
  record: RunRecord,
  runId: string,
  { edits, suggestions, checks }: Schemas["Reply"],
  wordDiffs: (pairs: string[][]) => Promise<WordDiff[]>,
): Promise<Proposal[]> {
  const groups: Schemas["Suggestion"][][] =
    suggestions?.length && edits.length < 2
      ? [suggestions]
      : edits.map(({ alternatives = [], ...edit }) => [
          edit,
          ...alternatives.map((other) => ({ ...edit, origin: undefined, proposed: undefined, ...other })),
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
      const pins = record.gaps.find(sameAs(span))?.pins ?? [];
      const pieces = last && textOf(last) === span.text ? withPins(last, pins) : plainPieces(span.text);
      return {
        ...span,
        score: Math.min(span.score, ...pins.map(({ p }) => p)),
        pieces,
        diff: diffs.shift() ?? [],
        passes: passes && (index === 0 || (group === spans[0] && groups[0] === suggestions)),
      };
    });
    return { id: newId(), runId, candidates, choice: 0 };
  });
}
