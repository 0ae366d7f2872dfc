// From a reply to the proposals that the user reviews.
import { ask } from "./client.js";
import { keyOf, textOf } from "./take.js";

let lastId = 0;

const plainPieces = (text) =>
  (text.match(/\s*(\w+|\S)|\s+/gu) ?? []).map((word) => ({ text: word, state: "settled", p: 1 }));

// In the take's offsets. Fix's suggestions exclude each other, so they are one proposal's alternatives.
export async function proposalsIn(take, signal) {
  const { edits, suggestions } = take.reply;
  const groups = suggestions?.length
    ? [suggestions]
    : edits.map((edit) => [edit, ...edit.alternatives.map((other) => ({ ...edit, ...other }))]);
  const candidates = groups.map((group) => group.map((candidate) => take.inUnits(candidate)));
  const isMarker = (span) => take.gaps?.some((gap) => gap.isMarker && keyOf(gap) === keyOf(span));
  const pairs = candidates.flat().map((span) => [isMarker(span) ? "" : take.text.slice(span.from, span.to), span.text]);
  const diffs = pairs.length ? await ask("words", { pairs }, signal) : [];
  const finished = (candidate) => {
    const last = take.lastPieces(candidate);
    const pieces = last && textOf(last) === candidate.text ? last : plainPieces(candidate.text);
    return { ...candidate, take, key: keyOf(candidate), pieces, runs: diffs.shift() };
  };
  return candidates.map((group) => ({ id: ++lastId, candidates: group.map(finished), choice: 0 }));
}
