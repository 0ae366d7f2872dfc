// A run's frames and heat. They are drawn over the document, which changes only on accept,
// so no failure can cost the user any text.
import { type EditorState, StateEffect, StateField, type Transaction } from "@codemirror/state";
import type { GapState } from "./pieces";
import type { HeatSpot, Run, RunRecord } from "./record";
import type { Span } from "./spans";
import { Trail } from "./trail";

// `typed` leads from the record's text to the document.
export type Track = { run: Run; record: RunRecord; typed: Trail };

interface Overlay {
  frame: GapState[];
  // The frame that the timeline shows in place of the result.
  replayed?: number;
  heat: HeatSpot[];
  running?: Track;
  // The timeline's: the latest run that had a frame or a result.
  latest?: Track;
}

export const setOverlay = StateEffect.define<Partial<Overlay>>();

export const trackOf = (run: Run, record: RunRecord): Track => ({ run, record, typed: new Trail() });

const mapTrack = (change: Transaction, track?: Track) => track && { ...track, typed: track.typed.after(change) };

const mapOverlay = ({ frame, running, latest }: Overlay, change: Transaction): Overlay => ({
  frame: running ? new Trail().after(change).intact(frame) : [],
  heat: [],
  running: mapTrack(change, running),
  latest: mapTrack(change, latest),
});

export const overlay = StateField.define<Overlay>({
  create: () => ({ frame: [], heat: [] }),
  update: (before, transaction) =>
    transaction.effects.reduce(
      (value, effect) => (effect.is(setOverlay) ? { ...value, ...effect.value } : value),
      transaction.docChanged ? mapOverlay(before, transaction) : before,
    ),
});

export const isRunning = (state: EditorState) => state.field(overlay).running !== undefined;
export const isReplaying = (state: EditorState) => state.field(overlay).replayed !== undefined;

// Where the latest run's spans are now. One may stand over its own accepted fill, but over nothing that was typed since.
export function located<T extends Span>(state: EditorState, spans: T[]) {
  const { latest } = state.field(overlay);
  if (!latest) return [];
  return spans.flatMap((span) => {
    const wide = latest.typed.wide(span);
    const isOwn = latest.record.textsAt(span).includes(state.sliceDoc(wide.from, wide.to));
    return isOwn ? wide : latest.typed.intact([span]);
  });
}
