// A piece is one token of a gap, or fixed text in it, such as a docstring's frame.
import type { Piece } from "../api/types";
import type { Span } from "./spans";

export type GapState = Span & { pieces: Piece[] };

export const textOf = (pieces: Piece[]) => pieces.map((piece) => piece.text).join("");
export const isSampled = (piece: Piece) =>
  piece.isPinned || piece.step != null || piece.by != null || piece.p < 1 || piece.state !== "settled";
// A model server may give text alone.
export const isMeasured = (piece: Piece) =>
  isSampled(piece) && (piece.by !== "served" || Boolean(piece.runners_up?.length));
export const proposerOf = (piece: Piece) =>
  piece.state === "settled" && isSampled(piece) && !piece.isPinned ? (piece.by ?? "denoiser") : undefined;
// What a request holds for a piece: null to sample it again. White space is layout, and stays.
export const remasked = (piece: Piece) =>
  isSampled(piece) && !piece.isPinned && (piece.text.trim() || !piece.text) ? null : piece.text;

// The piece with a runner-up in its place. What it replaces becomes a runner-up, so that it can be pinned back.
export function pinned(piece: Piece, text: string): Piece {
  const options = [{ text: piece.text, p: piece.p }, ...(piece.runners_up ?? [])].toSorted((a, b) => b.p - a.p);
  const p = options.find((option) => option.text === text)?.p ?? 0;
  return { text, p, state: "settled", isPinned: true, runners_up: options.filter((option) => option.text !== text) };
}

// To the server a pin is fixed text, which is certain and may be joined to its neighbours.
export function withPins(pieces: Piece[], pins: Piece[]): Piece[] {
  const [pin, ...later] = pins;
  const index = pin ? pieces.findIndex((piece) => !isSampled(piece) && piece.text.includes(pin.text)) : -1;
  const fixed = pieces[index];
  if (!pin || !fixed) return pieces;
  const at = fixed.text.indexOf(pin.text);
  const part = (text: string) => (text ? [{ ...fixed, text }] : []);
  const rest = [...part(fixed.text.slice(at + pin.text.length)), ...pieces.slice(index + 1)];
  return [...pieces.slice(0, index), ...part(fixed.text.slice(0, at)), pin, ...withPins(rest, later)];
}
