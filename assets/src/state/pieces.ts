// A piece is one token of a gap, or fixed text in it, such as a docstring's frame.
import type { Piece } from "../api/types";
import type { Span } from "./spans";

export type GapState = Span & { pieces: Piece[] };

export const textOf = (pieces: Piece[]) => pieces.map((piece) => piece.text).join("");
export const isSampled = (piece: Piece) =>
  piece.step != null || piece.by != null || piece.p < 1 || piece.state !== "settled";
// What a request holds for a piece: null to sample it again. White space is layout, and stays.
export const remasked = (piece: Piece) => (isSampled(piece) && (piece.text.trim() || !piece.text) ? null : piece.text);
