// The record of one run: its request, its frames and its reply. Offsets here are UTF-16 units
// in the request's text, as CodeMirror counts; the API counts code points.

const PHASES = {
  context: "Reading the context",
  lengths: "Trying lengths",
  denoise: "Denoising",
  check: "Masking misfits again",
  scan: "Scoring the text",
  compare: "Comparing versions",
  done: "Done",
};

export const phaseName = (phase) => PHASES[phase] ?? "Working";
export const keyOf = ({ from, to }) => `${from}:${to}`;
export const textOf = (pieces) => pieces.map((piece) => piece.text).join("");
// The other pieces are fixed text, such as a docstring's frame.
export const isDrawn = (piece) => piece.step !== undefined || piece.p < 1 || piece.state !== "settled";
export const drawnIn = (frame) => frame.gaps.flatMap((gap) => gap.pieces.filter(isDrawn));
// What a request's `pieces` holds for a piece that is to be drawn again. White space is layout, and stays.
export const redrawn = (piece) => (isDrawn(piece) && (piece.text.trim() || !piece.text) ? null : piece.text);

export class Take {
  frames = [];
  reply = null;
  accepted = new Set();
  #pairs;

  // `gaps` and `selection` are ranges with `from` and `to`.
  constructor(job, text, { gaps, selection, ...options }) {
    Object.assign(this, { job, text, gaps, options });
    this.#pairs = [...text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g)].map((match) => match.index);
    const point = (unit) => unit - this.#pairs.filter((pair) => pair < unit).length;
    const span = ({ from, to }) => ({ start: point(from), end: point(to) });
    this.request = {
      ...options,
      text,
      // With no gaps given the server looks for markers, and so explains a malformed one.
      gaps: gaps?.length ? gaps.map((gap) => ({ ...span(gap), shape: gap.shape, pieces: gap.template })) : undefined,
      selection: selection && span(selection),
    };
  }

  inUnits({ start, end, ...rest }) {
    const unit = (point) => point + this.#pairs.filter((pair, before) => pair - before < point).length;
    return { ...rest, from: unit(start), to: unit(end) };
  }

  add(frame) {
    const converted = (spans) => (spans ?? []).map((span) => this.inUnits(span));
    this.frames.push({ ...frame, gaps: converted(frame.gaps), heat: converted(frame.heat) });
    return this.frames.at(-1);
  }

  // A frame holds only the gaps being worked on; those finished earlier keep their last state.
  gapsAt(index) {
    const shown = this.frames.slice(0, index + 1).filter((frame, at) => frame.phase === "done" || at === index);
    const gaps = new Map(shown.flatMap((frame) => frame.gaps).map((gap) => [keyOf(gap), gap]));
    return [...gaps.values()].sort((a, b) => a.from - b.from);
  }

  lastPieces(span) {
    return this.gapsAt(this.frames.length - 1).find((gap) => keyOf(gap) === keyOf(span))?.pieces;
  }

  // The gaps of a request that goes on from a frame: what was settled then is kept.
  gapsFrom(index) {
    const started = this.gapsAt(index).map((gap) => ({ ...gap, template: this.#template(gap, index) }));
    const waiting = (this.gaps ?? []).filter((gap) => !started.some((other) => keyOf(other) === keyOf(gap)));
    return [...started, ...waiting].sort((a, b) => a.from - b.from);
  }

  #template(gap, index) {
    const kept = gap.pieces.map((piece) => (piece.state === "settled" ? piece.text : null));
    const next = this.frames.findIndex((frame, at) => at > index && frame.phase === "context");
    const atBlockEnd =
      next < 0 ? undefined : this.gapsAt(next - 1).find((other) => keyOf(other) === keyOf(gap))?.pieces;
    const last = this.lastPieces(gap);
    if (!atBlockEnd || !last) return kept;
    // The gap's later blocks are not in the frame, so they take the lengths that they had.
    const parting = atBlockEnd.findIndex((piece, at) => piece.text !== last[at]?.text);
    const shared = parting < 0 ? atBlockEnd.length : parting;
    return [...kept.slice(0, kept.length - (atBlockEnd.length - shared)), ...last.slice(shared).map(redrawn)];
  }
}
