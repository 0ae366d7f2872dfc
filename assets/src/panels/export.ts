// A run as one web page that needs nothing else.
import { type GapState, proposerOf } from "../state/pieces";
import type { RunRecord } from "../state/record";
import { authorship, stepTitle } from "../state/wording";
import { download } from "../view/dom";
import page from "./replay.html";

// Only the text near the gaps goes into the file.
const CONTEXT_CHARACTERS = 1500;

export function exportReplay(record: RunRecord) {
  const { text, reply, settings } = record;
  const edits = reply?.edits.map(record.offsets.toSpan) ?? [];
  const spans = [...record.frames.flatMap((frame) => frame.gaps), ...edits];
  const start = Math.max(0, spans.reduce((least, { from }) => Math.min(least, from), text.length) - CONTEXT_CHARACTERS);
  const end = spans.reduce((most, { to }) => Math.max(most, to), start) + CONTEXT_CHARACTERS;
  const inExcerpt = ({ from, to, pieces }: GapState) => ({
    from: from - start,
    to: to - start,
    pieces: pieces.map((piece) => ({ text: piece.text, state: piece.state, p: piece.p, by: proposerOf(piece) })),
  });
  const frames = record.frames.map(({ step, phase, seconds }, index) => ({
    title: stepTitle(step, phase),
    seconds,
    gaps: record.gapsAt(index).map(inExcerpt),
  }));
  if (reply) {
    const title = ["Result", authorship(reply.edits)].filter(Boolean).join(". ");
    frames.push({ title, seconds: reply.stats.seconds, gaps: record.chosen.map(inExcerpt) });
  }
  const models = [settings.model, ...(reply?.stats.guides ?? [])].join(" with ");
  const about = `${models}, seed ${settings.seed}. Every frame is a real state of the sampler, at its real time.`;
  const run = JSON.stringify({ version: 1, about, text: text.slice(start, end), frames });
  // No "<" is left to end the script element.
  const html = page.replace(">RUN<", () => `>${run.replaceAll("<", "\\u003c")}<`);
  download(new Blob([html], { type: "text/html" }), "lacuna-run.html");
}
