// A gap is a mask over the user's text, or a marker in it. Markers stay in the document as text,
// so that copying, pasting and undoing need no help.
import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";

// editor/markers.py has the same pattern. The server judges the shape.
const MARKER = /\[\[gap(?::([^[\]\r\n]{0,40}))?\]\]/g;

export const overlaps = (a, b) => a.from < b.to && b.from < a.to;

// Text typed at either edge stays outside the range.
export const mapRange = (range, changes) => ({
  ...range,
  from: changes.mapPos(range.from, 1),
  to: changes.mapPos(range.to, -1),
});

function mapMask(mask, changes) {
  const mapped = mapRange(mask, changes);
  return mapped.from < mapped.to ? mapped : undefined;
}

export const addMask = StateEffect.define({ map: mapMask });
export const removeMask = StateEffect.define({ map: mapMask });

function survivor(mask, changes) {
  let replaced = false;
  changes.iterChangedRanges((from, to) => (replaced ||= from <= mask.from && mask.to <= to));
  return replaced ? undefined : mapMask(mask, changes);
}

const masks = StateField.define({
  create: () => [],
  update(before, { changes, effects, docChanged }) {
    let after = docChanged ? before.map((mask) => survivor(mask, changes)).filter(Boolean) : before;
    for (const effect of effects) {
      if (effect.is(addMask) || effect.is(removeMask)) after = after.filter((mask) => !overlaps(mask, effect.value));
      if (effect.is(addMask)) after = [...after, effect.value];
    }
    return after;
  },
});

const undoableMasks = invertedEffects.of(({ startState, changes, effects }) => {
  const added = effects.filter((effect) => effect.is(addMask)).map((effect) => effect.value);
  const touched = effects.filter((effect) => effect.is(addMask) || effect.is(removeMask)).map(({ value }) => value);
  // An inverted effect is in the coordinates of the document before the change.
  const earlier = (range) => mapMask(range, changes.invertedDesc);
  const deleted = [];
  changes.iterChangedRanges((from, to) => from < to && deleted.push({ from, to }));
  const disturbed = [...deleted, ...touched.map(earlier).filter(Boolean)];
  return [
    ...added
      .map(earlier)
      .filter(Boolean)
      .map((mask) => removeMask.of(mask)),
    ...startState
      .field(masks)
      .filter((mask) => disturbed.some((range) => overlaps(mask, range)))
      .map((mask) => addMask.of(mask)),
  ];
});

function markersIn(doc, from, to) {
  const start = doc.lineAt(from).from;
  return [...doc.sliceString(start, doc.lineAt(to).to).matchAll(MARKER)].map((match) => ({
    from: start + match.index,
    to: start + match.index + match[0].length,
    shape: match[1],
    isMarker: true,
  }));
}

const markers = StateField.define({
  create: ({ doc }) => markersIn(doc, 0, doc.length),
  update(before, { changes, newDoc, docChanged }) {
    if (!docChanged) return before;
    let after = before.map((marker) => mapMask(marker, changes)).filter(Boolean);
    changes.iterChangedRanges((_from, _to, from, to) => {
      const lines = { from: newDoc.lineAt(from).from, to: newDoc.lineAt(to).to };
      after = after.filter((marker) => !overlaps(marker, lines)).concat(markersIn(newDoc, from, to));
    });
    return after;
  },
});

export const gapState = [masks, markers, undoableMasks];
export const masksOf = (state) => state.field(masks);
export const gapFields = [masks, markers];

// In reading order. A mask swallows the markers under it.
export function gapsOf(state) {
  const masked = state.field(masks);
  const free = state.field(markers).filter((marker) => !masked.some((mask) => overlaps(mask, marker)));
  return [...masked, ...free].sort((a, b) => a.from - b.from);
}

export function unmask(view, gap) {
  const change = gap.isMarker ? { changes: { from: gap.from, to: gap.to } } : { effects: removeMask.of(gap) };
  view.dispatch({ ...change, annotations: isolateHistory.of("full") });
}

export function insertGap(view, shape) {
  const from = view.state.selection.main.to;
  const insert = shape ? `[[gap:${shape}]]` : "[[gap]]";
  view.dispatch({
    changes: { from, insert },
    selection: { anchor: from + insert.length },
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  });
}

// Masks the selection. With none, lifts the mask at the cursor, or else inserts an empty gap there.
export function toggleMask(view, shape) {
  const { from, to, empty } = view.state.selection.main;
  const gaps = gapsOf(view.state);
  if (empty) {
    const atCursor = gaps.find((gap) => gap.from <= from && from <= gap.to);
    return atCursor ? unmask(view, atCursor) : insertGap(view, shape);
  }
  const joined = [{ from, to }, ...gaps.filter((gap) => overlaps(gap, { from, to }))];
  const mask = {
    from: Math.min(...joined.map((gap) => gap.from)),
    to: Math.max(...joined.map((gap) => gap.to)),
    shape,
  };
  view.dispatch({ effects: addMask.of(mask), selection: { anchor: mask.to }, annotations: isolateHistory.of("full") });
}
