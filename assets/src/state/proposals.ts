// From a reply to the proposals that the user reviews. They are plain data, so that they can be stored.
import type { Kind, Piece, Schemas, WordDiff } from "../api/types";
import { newId } from "./editor";
import { isMarker } from "./gaps";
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
export type Proposal = {
  id: string;
  runId: string;
  candidates: Candidate[];
  choice: number;
  // The job is not sure that anything should change here.
  isSuggestion?: boolean;
  // For Retry: the last of the candidates that has been on show, and the texts that earlier tries showed here.
  furthest?: number;
  earlier?: string[];
};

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

const withEdit = (record: RunRecord, edit: Schemas["Suggestion"]) => {
  const { from, to, text } = record.offsets.toSpan(edit);
  return record.text.slice(0, from) + text + record.text.slice(to);
};

// In the record's offsets. Suggestions exclude each other, so they are one proposal's alternatives,
// unless several edits go together.
export async function proposalsIn(
  record: RunRecord,
  runId: string,
  { edits, suggestions, checks }: Schemas["Reply"],
  wordDiffs: (pairs: string[][]) => Promise<WordDiff[]>,
): Promise<Proposal[]> {
  const isOther = (one: Schemas["Suggestion"]) =>
    edits.every((edit) => withEdit(record, edit) !== withEdit(record, one));
  const groups: Schemas["Suggestion"][][] =
    suggestions?.length && edits.length < 2
      ? [[...edits.map(({ alternatives: _, ...edit }) => edit), ...suggestions.filter(isOther)]]
      : edits.map(({ alternatives = [], ...edit }) => [
          edit,
          ...alternatives.map((other) => ({ ...edit, origin: undefined, proposed: undefined, ...other })),
        ]);
  const spans = groups.map((group) => group.map(record.offsets.toSpan));
  const replaced = (span: Span) =>
    isMarker(record.text.slice(span.from, span.to)) ? "" : record.text.slice(span.from, span.to);
  const pairs = spans.flat().map((span) => [replaced(span), span.text]);
  const diffs = pairs.length ? await wordDiffs(pairs) : [];
  const passes = Boolean(edits.length && checks?.total && checks.passed === checks.total);
  return spans.map((group) => {
    const candidates = group.map((span, index) => {
      const last = record.piecesAt(span);
      const { pins = [], kept = pins, ceiling = 1 } = record.gaps.find(sameAs(span)) ?? {};
      const pieces = last && textOf(last) === span.text ? withPins(last, kept) : plainPieces(span.text);
      return {
        ...span,
        score: Math.min(span.score, ceiling, ...pins.map(({ p }) => p)),
        pieces,
        diff: diffs.shift() ?? [],
        passes: passes && index === 0,
      };
    });
    return { id: newId(), runId, candidates, choice: 0, ...(edits.length ? {} : { isSuggestion: true }) };
  });
}
