// A run as one web page that needs nothing else.
import type { GapState } from "../state/pieces";
import type { RunRecord } from "../state/record";
import { stepTitle } from "../state/wording";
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
    pieces: pieces.map(({ text, state, p }) => ({ text, state, p })),
  });
  const frames = record.frames.map(({ step, phase, seconds }, index) => ({
    title: stepTitle(step, phase),
    seconds,
    gaps: record.gapsAt(index).map(inExcerpt),
  }));
  // Fix picks its edit after its last frame.
  if (record.job.name === "fix" && reply) {
    const gaps = edits.map((edit) => inExcerpt({ ...edit, pieces: [{ ...edit, state: "settled", p: edit.score }] }));
    frames.push({ title: "Result", seconds: reply.stats.seconds, gaps });
  }
  const about = `${settings.model}, seed ${settings.seed}. Every frame is a real state of the sampler, at its real time.`;
  const run = JSON.stringify({ version: 1, about, text: text.slice(start, end), frames });
  // No "<" is left to end the script element.
  const html = page.replace(">RUN<", () => `>${run.replaceAll("<", "\\u003c")}<`);
  download(new Blob([html], { type: "text/html" }), "lacuna-run.html");
}
