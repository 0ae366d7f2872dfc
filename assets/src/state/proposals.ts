// From a reply to the proposals that the user reviews. They are plain data, so that they can be stored.
import type { Kind, Piece, Schemas, WordDiff } from "../api/types";
import { newId } from "./editor";
import { isMarker } from "./gaps";
import { type GapState, textOf, withPins } from "./pieces";
import type { RunRecord } from "./record";
import { type Span, sameAs } from "./spans";

// An edit that is `held` is in doubt, for that reason. It is empty in one that only belongs to a draft in doubt.
type Held = { held?: string | null };
export type Reply = Omit<Schemas["Reply"], "edits"> & { edits: (Schemas["Edit"] & Held)[] };
// With `passes`, the checks were run with it, and all passed.
export type Candidate = GapState &
  Held & {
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
  // It is only possible, so the main button does not offer it.
  isFaint?: boolean;
  // For Retry: the last of the candidates that has been on show, and the texts that earlier tries showed here.
  furthest?: number;
  earlier?: string[];
};

const plainPieces = (text: string): Piece[] =>
  (text.match(/\s*(\w+|\S)|\s+/gu) ?? []).map((word) => ({ text: word, state: "settled", p: 1 }));

// A proposal that loses its chosen candidate is dropped, so there always is one.
export const chosenOf = ({ candidates, choice }: Proposal) => candidates[choice]!;

const LOW_SCORE = 0.3;
export const isUnsure = ({ passes, score }: Candidate) => !passes && score < LOW_SCORE;

export const isHeld = (proposal: Proposal) => chosenOf(proposal).held != null;

// Of a draft that is held back, only the words that the doubt is about.
export function isInDoubt(proposal: Proposal) {
  const edit = chosenOf(proposal);
  return isHeld(proposal) ? Boolean(edit.held) : proposal.isSuggestion || isUnsure(edit);
}

// The parts of the document that an edit takes out.
export function removedBy({ from, diff }: Candidate): Span[] {
  let position = from;
  const runs = diff.filter(([tag]) => tag !== "insert");
  return runs.flatMap(([tag, text]) => {
    const span = { from: position, to: (position += text.length) };
    return tag === "delete" ? span : [];
  });
}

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
  { edits, suggestions, checks, finding }: Reply,
  wordDiffs: (pairs: string[][]) => Promise<WordDiff[]>,
): Promise<Proposal[]> {
  const isOther = (one: Schemas["Suggestion"]) =>
    edits.every((edit) => withEdit(record, edit) !== withEdit(record, one));
  const groups: Reply["edits"][] =
    suggestions?.length && edits.length < 2
      ? [[...edits.map(({ alternatives: _, ...edit }) => edit), ...suggestions.filter(isOther)]]
      : edits.map(({ alternatives = [], ...edit }) => [
          edit,
          ...alternatives.map((other) => ({
            ...edit,
            origin: undefined,
            proposed: undefined,
            held: undefined,
            ...other,
          })),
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
        passes: passes && index === 0 && span.held == null,
      };
    });
    const doubt = edits.length ? {} : { isSuggestion: true, isFaint: finding?.level === "possible" };
    return { id: newId(), runId, candidates, choice: 0, ...doubt };
  });
}
