// One run at a time: from the editor's text to frames, and then to proposals.
import { ChangeSet } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { streamJob } from "./client.js";
import { counted } from "./dom.js";
import { gapsOf, overlaps, removeMask } from "./gaps.js";
import { addHeat, clearHeat } from "./heat.js";
import { chosenOf, followed, overlay, proposalsOf, setOverlay } from "./overlay.js";
import { proposalsIn } from "./proposals.js";
import { Take, keyOf, phaseName, redrawn } from "./take.js";

export class Runner {
  take = null;
  // Fix's suggestions when none is convincing: offered, but not proposed.
  reserve = [];
  #controller = null;

  // `options(job)` gives a request's other fields. `onChange` is called whenever the take grows or ends.
  constructor(view, options, say, onChange) {
    Object.assign(this, { view, options, say, onChange });
  }

  get running() {
    return this.#controller !== null;
  }

  start(job, seed = this.options(job).seed) {
    const { state } = this.view;
    const { main } = state.selection;
    const place = job === "fill" ? { gaps: gapsOf(state) } : { selection: main.empty ? undefined : main };
    return this.#run(new Take(job, state.doc.toString(), { ...this.options(job), ...place, seed }), []);
  }

  retryAll() {
    this.start(this.take.job, this.#nextSeed());
  }

  retry(id) {
    const { from, to, pieces, take } = chosenOf(proposalsOf(this.view.state).find((proposal) => proposal.id === id));
    const gap = gapsOf(this.view.state).find((other) => keyOf(other) === keyOf({ from, to }));
    const template = !gap && pieces.some((piece) => redrawn(piece) === null) && take.job !== "proofread";
    this.refill([gap ?? { from, to, template: template ? pieces.map(redrawn) : undefined }], this.#nextSeed());
  }

  resumeFrom(index) {
    this.refill(
      this.take.gapsFrom(index).map((gap) => this.#located(gap)),
      this.#nextSeed(),
    );
  }

  // Fills these gaps alone. The model reads the other proposals as if they were accepted.
  refill(gaps, seed = this.take.options.seed) {
    const { state } = this.view;
    const marked = gapsOf(state).filter((gap) => gap.isMarker);
    const isFree = (range, taken) => !taken.some((gap) => overlaps(gap, range) || keyOf(gap) === keyOf(range));
    const kept = proposalsOf(state).filter((proposal) => proposal.candidates.every((other) => isFree(other, gaps)));
    const proposed = kept.map(chosenOf).map(({ from, to, text }) => ({ from, to, template: [text], isContext: true }));
    const waiting = marked.filter((gap) => isFree(gap, [...gaps, ...proposed]));
    const all = [
      ...gaps.map((gap) => ({ ...gap, isMarker: marked.some((marker) => keyOf(marker) === keyOf(gap)) })),
      ...proposed,
      ...waiting.map((gap) => ({ ...gap, template: [], isContext: true })),
    ];
    const options = { ...this.options("fill"), words: undefined, seed, gaps: all.sort((a, b) => a.from - b.from) };
    return this.#run(new Take("fill", state.doc.toString(), options), kept);
  }

  stop() {
    if (!this.running) return false;
    this.#abandon("Stopped. Your text is as it was.");
    return true;
  }

  // Draws a recorded frame in the document. With no index, goes back to the review.
  replay(index) {
    const frame = index === undefined ? [] : this.take.gapsAt(index).map((gap) => this.#located(gap));
    this.view.dispatch({ effects: setOverlay.of({ frame, isReplay: index !== undefined }) });
  }

  offerReserve() {
    this.#propose(this.reserve.splice(0), []);
  }

  async #run(take, kept) {
    if (this.running) return;
    const { view } = this;
    const { signal } = (this.#controller = new AbortController());
    Object.assign(this, { take, reserve: [] });
    const since = ChangeSet.empty(view.state.doc.length).desc;
    view.dispatch({ effects: [setOverlay.of({ frame: [], isReplay: false, proposals: kept, since }), clearHeat.of()] });
    this.say("Waiting for the model…");
    this.onChange();
    try {
      take.reply = await streamJob(take.job, take.request, signal, (frame) => this.#show(take.add(frame)));
      const proposals = await proposalsIn(take, signal);
      if (!signal.aborted) this.#finish(proposals);
    } catch (error) {
      if (!signal.aborted) this.#abandon(error.message, "error");
    }
  }

  #show({ step, phase, progress, heat }) {
    const { take } = this;
    const inDocument = (spans) => spans.map((span) => this.#followed(span)).filter(Boolean);
    if (take.gaps && !inDocument(take.gaps).length) return this.#abandon("Stopped, because the gaps were edited.");
    const frame = inDocument(take.gapsAt(take.frames.length - 1));
    this.view.dispatch({ effects: [setOverlay.of({ frame }), addHeat.of(inDocument(heat))] });
    this.say(`${phaseName(phase)}… step ${step}${progress ? `, ${Math.round(progress * 100)}%` : ""}`, "busy");
    this.onChange();
  }

  #finish(proposals) {
    const { take } = this;
    const { edits, notes = [], stats } = take.reply;
    const isContext = (key) => take.gaps?.some((gap) => gap.isContext && keyOf(gap) === key);
    const own = proposals.filter((proposal) => !isContext(chosenOf(proposal).key));
    const isChanged = (gap) => gap.isContext || own.some((proposal) => chosenOf(proposal).key === keyOf(gap));
    const unchanged = (take.gaps ?? []).filter((gap) => !isChanged(gap));
    this.#controller = null;
    this.reserve = edits.length ? [] : own;
    const lifted = unchanged
      .map((gap) => this.#followed(gap))
      .filter(Boolean)
      .map((gap) => removeMask.of(gap));
    const shown = this.#propose(edits.length ? own : [], lifted);
    const sentences = [
      ...(shown ? [`${counted(shown, "edit")} to review.`] : []),
      ...(edits.length && shown < own.length
        ? [`${counted(own.length - shown, "edit")} dropped, as you typed there.`]
        : []),
      ...(unchanged.length ? [`Unchanged: ${counted(unchanged.length, "gap")} came back as before.`] : []),
      ...notes,
    ];
    this.say(`${sentences.join(" ")} Done in ${counted(stats.steps, "step")}.`);
    this.onChange();
  }

  #propose(proposals, effects) {
    const located = proposals
      .map((proposal) => ({
        ...proposal,
        candidates: proposal.candidates.map((one) => this.#followed(one)).filter(Boolean),
      }))
      .filter(({ candidates }) => candidates.length);
    // A job may find a place that is out of sight. It is not shown to a user who is typing elsewhere.
    const isUnseen = located.length && this.take.job !== "fill" && this.view.state.field(overlay).since.empty;
    const reveal = isUnseen ? [EditorView.scrollIntoView(chosenOf(located[0]).from, { y: "nearest" })] : [];
    const all = [...proposalsOf(this.view.state), ...located];
    this.view.dispatch({
      effects: [setOverlay.of({ frame: [], isReplay: false, proposals: all }), ...effects, ...reveal],
    });
    return located.length;
  }

  #followed(span) {
    return followed(span, this.view.state.field(overlay).since);
  }

  // Unlike a proposal, a recorded gap may stand over the text that has replaced it.
  #located(span) {
    const { since } = this.view.state.field(overlay);
    const exact = this.take.accepted.has(keyOf(span)) ? undefined : followed(span, since);
    return exact ?? { ...span, from: since.mapPos(span.from, -1), to: since.mapPos(span.to, 1) };
  }

  #nextSeed() {
    return this.take.options.seed + 1;
  }

  #abandon(message, tone) {
    this.#controller?.abort();
    this.#controller = null;
    this.view.dispatch({ effects: setOverlay.of({ frame: [] }) });
    this.say(message, tone);
    this.onChange();
  }
}
