// A run as plain data for its exported page. It holds no character of the user's that no frame shows.
import { ChangeSet } from "@codemirror/state";
import { type GapState, proposerOf } from "./pieces";
import type { HeatSpot, RunRecord } from "./record";
import { type Span, colliding, inOrder, within } from "./spans";
import { authorship, stepTitle } from "./wording";

// Only the text near the gaps goes into the file.
const CONTEXT_CHARACTERS = 1500;

type Scene = { title: string; seconds: number; gaps: GapState[]; heat: HeatSpot[] };

function scenesOf(record: RunRecord): Scene[] {
  const { frames, reply, chosen, offsets } = record;
  const scenes = frames.map(({ step, phase, seconds }, index) => ({
    title: stepTitle(step, phase),
    seconds,
    gaps: record.gapsAt(index),
    heat: record.heatAt(index),
  }));
  if (!reply) return scenes;
  const unchanged = record.gapsAt().filter((gap) => record.gaps.some(colliding(gap)) && !chosen.some(colliding(gap)));
  const result = {
    title: [reply.edits.length || !chosen.length ? "Result" : "The best suggestion", authorship(reply.edits)]
      .filter(Boolean)
      .join(". "),
    seconds: reply.stats.seconds,
    gaps: inOrder([...chosen, ...unchanged]),
    heat: reply.heat?.map(offsets.toSpan) ?? [],
  };
  return [...scenes, result];
}

// The stretches between all the edges of these spans.
function stretchesOf(spans: Span[]) {
  const edges = [...new Set(spans.flatMap(({ from, to }) => [from, to]))].toSorted((a, b) => a - b);
  return edges.slice(1).map((to, before) => ({ from: edges[before]!, to }));
}

export function replayOf(record: RunRecord) {
  const { text, reply, settings } = record;
  const scenes = scenesOf(record);
  const [drawn, masked] = [scenes.flatMap(({ gaps }) => gaps), [...record.masks, ...record.gaps]];
  const start = Math.max(0, drawn.reduce((least, { from }) => Math.min(least, from), text.length) - CONTEXT_CHARACTERS);
  const end = Math.min(text.length, drawn.reduce((most, { to }) => Math.max(most, to), start) + CONTEXT_CHARACTERS);
  const excerpt = { from: start, to: end };
  const stretches = stretchesOf([{ from: 0, to: text.length }, excerpt, ...drawn, ...masked]);
  const isUnder = (stretch: Span, spans: Span[]) => spans.some((span) => within(span)(stretch));

  // A mask that a frame does not fill is still a mask in it.
  const masks = stretches.filter((stretch) => within(excerpt)(stretch) && isUnder(stretch, masked));
  const isShown = (stretch: Span) =>
    within(excerpt)(stretch) && !masks.includes(stretch) && scenes.some(({ gaps }) => !isUnder(stretch, gaps));
  // Each hidden stretch leaves a space, so that the gaps on both sides of it keep their order.
  const hidden = stretches.filter((stretch) => !isShown(stretch));
  const standIn = (stretch: Span) => (within(excerpt)(stretch) ? " " : "");
  const cuts = ChangeSet.of(
    hidden.map((stretch) => ({ ...stretch, insert: standIn(stretch) })),
    text.length,
  );
  const placed = ({ from, to }: Span) => ({ from: cuts.mapPos(from), to: cuts.mapPos(to) });

  const frames = scenes.map(({ gaps, heat, ...scene }) => {
    const open = masks.filter((mask) => !isUnder(mask, gaps));
    const all: GapState[] = [
      ...gaps,
      ...open.map((mask): GapState => ({ ...mask, pieces: [{ text: "···", state: "noise", p: 0 }] })),
    ];
    return {
      ...scene,
      gaps: inOrder(all).map((gap) => ({
        ...placed(gap),
        pieces: gap.pieces.map((piece) => ({
          text: piece.text,
          state: piece.state,
          p: piece.p,
          by: proposerOf(piece),
        })),
      })),
      heat: inOrder(heat.filter(within(excerpt))).map((spot) => ({ ...placed(spot), value: spot.value })),
    };
  });
  const models = [settings.model, ...(reply?.stats.guides ?? [])].join(" with ");
  const about = `${models}, seed ${settings.seed}. Each step is shown as it really was, at its real time.`;
  const shown = stretches.map((stretch) =>
    isShown(stretch) ? text.slice(stretch.from, stretch.to) : standIn(stretch),
  );
  return { version: 2, about, text: shown.join(""), frames };
}
