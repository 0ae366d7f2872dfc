// A gap is a mask over the user's text, or a marker in it. Markers stay in the document as text,
// so that copying, pasting and undoing need no help.
import { type EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { type Editor, dispatchUndoStep, undoable } from "./editor";
import { type Span, changedSpans, inOrder, mapSpan, moved, overlapping, within } from "./spans";

export type Gap = Span & { shape?: string; isMarker?: boolean };

export const SHAPES = ["Word", "Sentence", "Paragraph", "Line", "Block"];

// The server has the same pattern, and judges the shape.
const MARKER = /\[\[gap(?::([^[\]\r\n]{0,40}))?\]\]/g;
export const isMarker = (text: string) => text.match(MARKER)?.[0] === text;

export const addMask = StateEffect.define<Gap>();
export const removeMask = StateEffect.define<Gap>();
export const setMasks = StateEffect.define<Gap[]>();

export const masks = StateField.define<Gap[]>({
  create: () => [],
  update(before, transaction) {
    const { changes, effects, docChanged } = transaction;
    const isReplaced = (mask: Gap) => changedSpans(changes).some((changed) => within(changed)(mask));
    const followed = (mask: Gap) => moved(mask, transaction) ?? ((!isReplaced(mask) && mapSpan(mask, changes)) || []);
    let after = docChanged ? before.flatMap(followed) : before;
    for (const effect of effects) {
      if (effect.is(addMask) || effect.is(removeMask)) after = after.filter((mask) => !overlapping(mask)(effect.value));
      if (effect.is(addMask)) after = [...after, effect.value];
      if (effect.is(setMasks)) after = effect.value;
    }
    return after;
  },
});

const markersIn = (doc: Text, { from, to }: Span): Gap[] =>
  [...doc.sliceString(from, to).matchAll(MARKER)].map((match) => ({
    from: from + match.index,
    to: from + match.index + match[0].length,
    shape: match[1],
    isMarker: true,
  }));

export const markers = StateField.define<Gap[]>({
  create: ({ doc }) => markersIn(doc, { from: 0, to: doc.length }),
  update(before, { changes, newDoc, docChanged }) {
    if (!docChanged) return before;
    let after = before.flatMap((marker) => mapSpan(marker, changes) ?? []);
    changes.iterChangedRanges((_from, _to, from, to) => {
      const lines = { from: newDoc.lineAt(from).from, to: newDoc.lineAt(to).to };
      after = after.filter((marker) => !overlapping(marker)(lines)).concat(markersIn(newDoc, lines));
    });
    return after;
  },
});

export const gapState = [masks, markers, undoable(masks, setMasks, addMask, removeMask)];

// In reading order. A mask swallows the markers under it.
export function gapsOf(state: EditorState) {
  const masked = state.field(masks);
  return inOrder([...masked, ...state.field(markers).filter((marker) => !masked.some(overlapping(marker)))]);
}

export const removeGap = (editor: Editor, gap: Gap) =>
  dispatchUndoStep(editor, gap.isMarker ? { changes: gap } : { effects: removeMask.of(gap) });

export function insertGap(editor: Editor, shape?: string) {
  const from = editor.state.selection.main.to;
  const insert = shape ? `[[gap:${shape}]]` : "[[gap]]";
  const selection = { anchor: from + insert.length };
  dispatchUndoStep(editor, { changes: { from, insert }, selection, scrollIntoView: true });
}

// Masks the selection. With none, lifts the mask at the cursor, or else inserts an empty gap there.
export function toggleMask(editor: Editor, shape?: string) {
  const { main } = editor.state.selection;
  const gaps = gapsOf(editor.state);
  if (main.empty) {
    const atCursor = gaps.find(({ from, to }) => from <= main.head && main.head <= to);
    return atCursor ? removeGap(editor, atCursor) : insertGap(editor, shape);
  }
  const edges = [main, ...gaps.filter(overlapping(main))].flatMap(({ from, to }) => [from, to]);
  const mask = { from: Math.min(...edges), to: Math.max(...edges), shape };
  dispatchUndoStep(editor, { effects: addMask.of(mask), selection: { anchor: mask.to } });
}
