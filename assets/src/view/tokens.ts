// The nodes for a gap's pieces and for a proposal's diff.
import type { Piece } from "../api/types";
import { type GapState, isSampled } from "../state/pieces";
import type { Candidate } from "../state/proposals";
import { element } from "./dom";

const UNSURE = 0.5;

// What the inspector shows for each token's node.
export type Token = { gap: GapState; piece: Piece; index: number; proposalId?: string };
export const tokenOf = new WeakMap<Element, Token>();

function pieceNode(piece: Piece, text = piece.text) {
  if (!isSampled(piece)) return element("span", { class: "lacuna-token" }, text);
  const isSettled = piece.state === "settled";
  const classes = `lacuna-token lacuna-${piece.state}${isSettled && piece.p < UNSURE ? " lacuna-unsure" : ""}`;
  return element(
    "span",
    { class: classes + (piece.by ? " lacuna-drafted" : ""), style: `--p: ${piece.p}` },
    text || (isSettled ? "" : "·"),
  );
}

function tokenNode(token: Token, text?: string) {
  const node = pieceNode(token.piece, text);
  tokenOf.set(node, token);
  return node;
}

export const gapNodes = (gap: GapState) => gap.pieces.map((piece, index) => tokenNode({ gap, piece, index }));

// A diff's runs, cut at the edges of the tokens so that each can be inspected.
export function diffNodes(gap: Candidate, proposalId: string) {
  let position = 0;
  return gap.diff.map(([tag, text]) => {
    if (tag === "delete") return element("del", {}, text);
    const [start, end] = [position, (position += text.length)];
    let offset = 0;
    const nodes = gap.pieces.flatMap((piece, index) => {
      const part = gap.text.slice(Math.max(offset, start), Math.min((offset += piece.text.length), end));
      return part ? tokenNode({ gap, piece, index, proposalId }, part) : [];
    });
    return element(tag === "insert" ? "ins" : "span", {}, ...nodes);
  });
}

// Gaps in their text, with `margin` characters before the first and after the last.
export function excerptNodes(text: string, gaps: GapState[], margin: number) {
  const nodes = gaps.flatMap((gap, index) => [
    text.slice(gaps[index - 1]?.to ?? Math.max(0, gap.from - margin), gap.from),
    ...gapNodes(gap),
  ]);
  const end = gaps.at(-1)?.to ?? 0;
  return [...nodes, text.slice(end, end + margin)];
}
