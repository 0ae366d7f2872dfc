// A run as one web page that needs nothing else.
import { download } from "./dom.js";
import page from "./replay.html";
import { phaseName } from "./take.js";

// Only the text near the gaps goes into the file.
const CONTEXT_CHARACTERS = 1500;

export function exportReplay(take) {
  const edits = (take.reply?.edits ?? []).map((edit) => take.inUnits(edit));
  const spans = [...take.frames.flatMap((frame) => frame.gaps), ...edits];
  const start = Math.max(
    0,
    spans.reduce((least, { from }) => Math.min(least, from), take.text.length) - CONTEXT_CHARACTERS,
  );
  const end = spans.reduce((most, { to }) => Math.max(most, to), start) + CONTEXT_CHARACTERS;
  const inExcerpt = ({ from, to, pieces }) => ({
    from: from - start,
    to: to - start,
    pieces: pieces.map(({ text, state, p }) => ({ text, state, p })),
  });
  const frames = take.frames.map(({ step, phase, seconds }, index) => ({
    title: `Step ${step}: ${phaseName(phase).toLowerCase()}`,
    seconds,
    gaps: take.gapsAt(index).map(inExcerpt),
  }));
  // Fix picks its edit after its last frame.
  if (take.job === "fix" && take.reply) {
    const gaps = edits.map((edit) =>
      inExcerpt({ ...edit, pieces: [{ text: edit.text, state: "settled", p: edit.score }] }),
    );
    frames.push({ title: "Result", seconds: take.reply.stats.seconds, gaps });
  }
  const about = `${take.options.model}, seed ${take.options.seed}. Every frame is a real state of the sampler, at its real time.`;
  // No "<" is left to end the script element.
  const run = JSON.stringify({ version: 1, about, text: take.text.slice(start, end), frames }).replaceAll(
    "<",
    "\\u003c",
  );
  download(new Blob([page.replace(">RUN<", () => `>${run}<`)], { type: "text/html" }), "lacuna-run.html");
}
