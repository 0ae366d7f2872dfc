// A waiting edit as the text that it would give, and the old text that can be shown above it.
import type { EditorState } from "@codemirror/state";
import { type Candidate, removedBy } from "../state/proposals";
import { type Span, inOrder } from "../state/spans";
import { counted } from "../state/wording";
import { element } from "./dom";
import { type Colour, coloursOf } from "./highlighting";
import { tokenNode } from "./tokens";

// Of a long line, the old text has only this much on each side of its edits.
const AROUND_CHARACTERS = 600;

// Each of these spans that lies in a stretch of text becomes a node, and the rest stays text.
function marked<T extends Span>(read: Read, { from, to }: Span, spans: T[], node: (text: string, span: T) => Node) {
  const inside = spans.filter((span) => span.from < to && from < span.to);
  const nodes = inside.flatMap((span, at) => {
    const start = Math.max(from, span.from);
    return [read(inside[at - 1]?.to ?? from, start), node(read(start, Math.min(to, span.to)), span)];
  });
  return [...nodes, read(Math.min(to, inside.at(-1)?.to ?? from), to)];
}
type Read = (from: number, to: number) => string;

// Where text goes and none comes, there would be nothing to see.
function cutMark(removed: string, startsLine: boolean) {
  const lines = startsLine && removed.endsWith("\n") ? removed.split("\n").length - 1 : 0;
  const label = lines ? { "data-label": `${counted(lines, "line")} removed` } : undefined;
  return element("span", { class: "lacuna-cut", title: `Removes “${removed}”`, ...label });
}

// It is cut at the edges of the tokens, so that each can be inspected.
export function draftNodes(state: EditorState, gap: Candidate, proposalId: string) {
  const colours = coloursOf(state, gap);
  const read: Read = (from, to) => gap.text.slice(from, to);
  const coloured = (text: string, { classes }: Colour) => element("span", { class: classes }, text);
  function tokens({ from, to }: Span) {
    let offset = 0;
    return gap.pieces.flatMap((piece, index) => {
      const part = { from: Math.max(offset, from), to: Math.min((offset += piece.text.length), to) };
      if (part.from >= part.to) return [];
      return tokenNode({ gap, piece, index, proposalId }, marked(read, part, colours, coloured));
    });
  }
  let position = 0;
  const next = (text: string) => ({ from: position, to: (position += text.length) });
  return gap.diff.flatMap(([tag, text], at) => {
    const startsLine = position ? gap.text[position - 1] === "\n" : state.doc.lineAt(gap.from).from === gap.from;
    const [following, added] = gap.diff[at + 1] ?? [];
    if (tag === "delete") return following === "insert" && added?.trim() ? [] : cutMark(text, startsLine);
    if (tag === "equal") return element("span", {}, ...tokens(next(text)));
    // Indentation is tinted only where it is all that is new.
    const parts = text.trim() ? text.split(startsLine ? /(^[ \t]+|\n\s*)/ : /(\n\s*)/) : [text];
    const lines = parts.map((part, number) =>
      element("span", number % 2 ? {} : { class: "lacuna-new" }, ...tokens(next(part))),
    );
    return element("ins", {}, ...lines.filter((line) => line.textContent));
  });
}

export const oldNodes = (state: EditorState, span: Span, removed: Span[]) =>
  marked(state.sliceDoc.bind(state), span, removed, (text) => element("del", {}, text));

export type OldLines = Span & { lineStart: number; removed: Span[] };

// The lines from which these edits remove something. Lines that follow each other are one passage.
export function oldLines({ doc }: EditorState, edits: Candidate[]) {
  const passages: (OldLines & { last: number })[] = [];
  for (const edit of inOrder(edits)) {
    const [first, last] = [doc.lineAt(edit.from), doc.lineAt(Math.max(edit.from, edit.to - 1))];
    const [removed, before] = [removedBy(edit), passages.at(-1)];
    const end = { to: Math.min(last.to, edit.to + AROUND_CHARACTERS), last: last.number };
    const from = Math.max(first.from, edit.from - AROUND_CHARACTERS);
    if (before && first.number <= before.last + 1) Object.assign(before, end).removed.push(...removed);
    else passages.push({ from, ...end, lineStart: first.from, removed });
  }
  return passages.filter(({ removed }) => removed.length);
}
