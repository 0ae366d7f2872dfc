// The nodes for a gap's pieces.
import type { Piece } from "../api/types";
import { type GapState, isMeasured, isSampled } from "../state/pieces";
import { element } from "./dom";

const UNSURE = 0.5;

// What the inspector shows for each token's node.
export type Token = { gap: GapState; piece: Piece; index: number; proposalId?: string };
export const tokenOf = new WeakMap<Element, Token>();

function pieceNode(piece: Piece, content: (Node | string)[]) {
  if (!isSampled(piece)) return element("span", { class: "lacuna-token" }, ...content);
  const isUnsure = piece.state === "settled" && isMeasured(piece) && piece.p < UNSURE;
  const classes = ["token", piece.state, isUnsure && "unsure", piece.by && `by-${piece.by}`].filter(Boolean);
  return element("span", { class: `lacuna-${classes.join(" lacuna-")}`, style: `--p: ${piece.p}` }, ...content);
}

export function tokenNode(token: Token, content?: (Node | string)[]) {
  const { text, state } = token.piece;
  const node = pieceNode(token.piece, content ?? [text || (state === "settled" ? "" : "·")]);
  tokenOf.set(node, token);
  return node;
}

export const gapNodes = (gap: GapState) => gap.pieces.map((piece, index) => tokenNode({ gap, piece, index }));

// Gaps in their text, with `margin` characters before the first and after the last.
export function excerptNodes(text: string, gaps: GapState[], margin: number) {
  const nodes = gaps.flatMap((gap, index) => [
    text.slice(gaps[index - 1]?.to ?? Math.max(0, gap.from - margin), gap.from),
    ...gapNodes(gap),
  ]);
  const end = gaps.at(-1)?.to ?? 0;
  return [...nodes, text.slice(end, end + margin)];
}
