// The nodes for a gap's pieces and for a proposal's diff.
import { element } from "./dom.js";
import { isDrawn } from "./take.js";

const UNSURE = 0.5;

// What the inspector shows for each token's node.
export const tokenOf = new WeakMap();

function pieceNode(piece, text = piece.text) {
  if (!isDrawn(piece)) return element("span", { class: "lacuna-token" }, text);
  const classes = `lacuna-token lacuna-${piece.state}${piece.state === "settled" && piece.p < UNSURE ? " lacuna-unsure" : ""}`;
  return element("span", { class: classes, style: `--p: ${piece.p}` }, text || (piece.state === "settled" ? "" : "·"));
}

export function pieceNodes(gap) {
  return gap.pieces.map((piece, index) => {
    const node = pieceNode(piece);
    tokenOf.set(node, { gap, index });
    return node;
  });
}

// A diff's runs, cut at the edges of the tokens so that each can be inspected.
export function diffNodes(candidate, id) {
  let offset = 0;
  const edges = candidate.pieces.map(({ text }) => [offset, (offset += text.length)]);
  let position = 0;
  return candidate.runs.map(([tag, text]) => {
    if (tag === "delete") return element("del", {}, text);
    const [start, end] = [position, (position += text.length)];
    const nodes = edges.flatMap(([from, to], index) => {
      if (Math.max(from, start) >= Math.min(to, end)) return [];
      const node = pieceNode(candidate.pieces[index], candidate.text.slice(Math.max(from, start), Math.min(to, end)));
      tokenOf.set(node, { gap: candidate, index, id });
      return [node];
    });
    return element(tag === "insert" ? "ins" : "span", {}, ...nodes);
  });
}

// A text with gaps drawn in it, from `start` to `end`.
export function excerptNodes(text, gaps, start, end) {
  const nodes = gaps.flatMap((gap, index) => [
    text.slice(gaps[index - 1]?.to ?? start, gap.from),
    ...gap.pieces.map((piece) => pieceNode(piece)),
  ]);
  return [...nodes, text.slice(gaps.at(-1)?.to ?? start, end)];
}
