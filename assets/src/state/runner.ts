// One run at a time: from the editor's text to frames, and then to proposals.
import type { StateEffect } from "@codemirror/state";
import type { Job, Schemas, StreamJob, WordDiff } from "../api/types";
import type { Editor, Notify } from "./editor";
import { gapsOf, removeMask } from "./gaps";
import { emptyOverlay, overlay, proposalsOf, setOverlay } from "./overlay";
import { remasked } from "./pieces";
import { type Proposal, chosenOf, proposalsIn } from "./proposals";
import { type Frame, type RequestGap, RunRecord } from "./record";
import type { Settings } from "./settings";
import { type Span, colliding, inOrder, keyOf, mapAllIntact, mapIntact, sameAs } from "./spans";
import { counted, messageOf, percent, phaseName } from "./wording";

export interface RunnerHost {
  streamJob: StreamJob;
  wordDiffs(pairs: string[][], signal: AbortSignal): Promise<WordDiff[]>;
  settings(): Settings;
  scrollTo(position: number): StateEffect<unknown>;
  notify: Notify;
  // Called whenever the record grows or ends.
  onChange(): void;
}

export class Runner {
  record?: RunRecord;
  // Suggestions when none is convincing: offered, but not proposed.
  weakProposals: Proposal[] = [];
  private controller?: AbortController;

  constructor(
    private editor: Editor,
    readonly fill: Job,
    private host: RunnerHost,
  ) {}

  get running() {
    return this.controller !== undefined;
  }

  start(job: Job, settings = this.host.settings()) {
    const { state } = this.editor;
    const { from, to, empty } = state.selection.main;
    const gaps = job.fields.includes("gaps") ? gapsOf(state) : [];
    return this.run(new RunRecord(job, state.doc.toString(), settings, gaps, empty ? undefined : { from, to }), []);
  }

  retryAll() {
    return this.record && this.start(this.record.job, { ...this.host.settings(), seed: this.seed + 1 });
  }

  retry(id: number) {
    const proposal = proposalsOf(this.editor.state).find((other) => other.id === id);
    if (!proposal) return;
    const { from, to, pieces } = chosenOf(proposal);
    const template = pieces.map(remasked);
    // Without a template, the fill is free to take another length.
    const keepsLayout = template.includes(null) && proposal.job !== "proofread";
    const gap = gapsOf(this.editor.state).find(sameAs({ from, to }));
    return this.refill([gap ?? { from, to, template: keepsLayout ? template : undefined }], this.seed + 1);
  }

  resumeFrom(index: number) {
    return this.record && this.refill(this.locate(this.record.gapsFrom(index)), this.seed + 1);
  }

  // Fills these gaps alone. The model reads the other proposals as if they were accepted.
  refill(gaps: RequestGap[], seed = this.seed) {
    const { state } = this.editor;
    const markers = gapsOf(state).filter((gap) => gap.isMarker);
    const kept = proposalsOf(state).filter(({ candidates }) => !candidates.some((one) => gaps.some(colliding(one))));
    const proposed = kept.map(chosenOf).map(({ from, to, text }) => ({ from, to, template: [text], isContext: true }));
    const waiting = markers.filter((marker) => ![...gaps, ...proposed].some(colliding(marker)));
    const all = inOrder([
      ...gaps.map((gap) => ({ ...gap, isMarker: markers.some(sameAs(gap)) })),
      ...proposed,
      ...waiting.map((gap) => ({ ...gap, template: [], isContext: true })),
    ]);
    const settings = { ...this.host.settings(), words: undefined, seed };
    return this.run(new RunRecord(this.fill, state.doc.toString(), settings, all), kept);
  }

  stop() {
    if (!this.running) return false;
    this.abandon("Stopped. Your text is as it was.");
    return true;
  }

  // Draws a recorded frame in the document. With no index, goes back to the review.
  replay(index?: number) {
    const frame = this.record && index !== undefined ? this.locate(this.record.gapsAt(index)) : [];
    this.editor.dispatch({ effects: setOverlay.of({ frame, isReplay: index !== undefined }) });
  }

  offerWeakProposals() {
    this.propose(this.weakProposals.splice(0), []);
  }

  private get seed() {
    return this.record?.settings.seed ?? 0;
  }

  private get overlay() {
    return this.editor.state.field(overlay);
  }

  private async run(record: RunRecord, kept: Proposal[]) {
    if (this.running) return;
    const { editor, host } = this;
    const { signal } = (this.controller = new AbortController());
    this.record = record;
    this.weakProposals = [];
    editor.dispatch({ effects: setOverlay.of({ ...emptyOverlay(editor.state), proposals: kept }) });
    this.report("Waiting for the model…");
    try {
      const onFrame = (frame: Schemas["Frame"]) => this.show(record, record.add(frame));
      record.reply = await host.streamJob(record.job.name, record.request, signal, onFrame);
      const proposals = await proposalsIn(record, record.reply, (pairs) => host.wordDiffs(pairs, signal));
      if (signal.aborted) return;
      // The scan's doubt gives way to the places of the likeliest repairs.
      const heat = mapAllIntact(record.reply.heat?.map(record.offsets.toSpan) ?? [], this.overlay.typed);
      const flags = mapAllIntact(record.reply.flags?.map(record.offsets.toSpan) ?? [], this.overlay.typed);
      editor.dispatch({ effects: setOverlay.of({ heat, flags }) });
      this.finish(record.gaps, record.reply, proposals);
    } catch (error) {
      if (!signal.aborted) this.abandon(messageOf(error), "error");
    }
  }

  private show(record: RunRecord, { step, phase, progress, heat: scanned }: Frame) {
    const { typed, heat } = this.overlay;
    if (record.gaps.length && !mapAllIntact(record.gaps, typed).length)
      return this.abandon("Stopped, because the gaps were edited.");
    const frame = mapAllIntact(record.gapsAt(), typed);
    this.editor.dispatch({ effects: setOverlay.of({ frame, heat: [...heat, ...mapAllIntact(scanned, typed)] }) });
    this.report(`${phaseName(phase)}… step ${step}${progress ? `, ${percent(progress)}` : ""}`, "busy");
  }

  private finish(gaps: RequestGap[], { edits, notes, stats, flags }: Schemas["Reply"], proposals: Proposal[]) {
    const own = proposals.filter((proposal) => !gaps.find(sameAs(chosenOf(proposal)))?.isContext);
    const unchanged = gaps.filter((gap) => !gap.isContext && !own.map(chosenOf).some(sameAs(gap)));
    const lifted = mapAllIntact(unchanged, this.overlay.typed).map((gap) => removeMask.of(gap));
    const offered = edits.length ? own : [];
    this.controller = undefined;
    this.weakProposals = edits.length ? [] : own;
    const shown = this.propose(offered, lifted);
    const sentences = [
      ...(shown ? [`${counted(shown, "edit")} to review.`] : []),
      ...(shown < offered.length ? [`${counted(offered.length - shown, "edit")} dropped, as you typed there.`] : []),
      ...(unchanged.length ? [`Unchanged: ${counted(unchanged.length, "gap")} came back as before.`] : []),
      ...(flags?.length ? [`${counted(flags.length, "doubt")} flagged, and not changed.`] : []),
      ...(notes ?? []),
    ];
    this.report(`${sentences.join(" ")} Done in ${counted(stats.steps, "step")}.`);
  }

  private propose(proposals: Proposal[], effects: StateEffect<unknown>[]) {
    const { typed, proposals: earlier } = this.overlay;
    const added = proposals
      .map((proposal) => ({ ...proposal, candidates: mapAllIntact(proposal.candidates, typed) }))
      .filter(({ candidates }) => candidates.length);
    // A job without gaps may find a place that is out of sight. It is not shown to a user who is typing elsewhere.
    const unseen = !this.record?.gaps.length && typed.empty && added[0];
    const scroll = unseen ? [this.host.scrollTo(chosenOf(unseen).from)] : [];
    const review = setOverlay.of({ frame: [], isReplay: false, proposals: [...earlier, ...added] });
    this.editor.dispatch({ effects: [review, ...effects, ...scroll] });
    return added.length;
  }

  // Unlike a proposal, a recorded gap may stand over the text that has replaced it.
  private locate<T extends Span>(spans: T[]) {
    const { typed, accepted } = this.overlay;
    const replaced = accepted.filter(({ runId }) => runId === this.record?.id).map((one) => chosenOf(one).key);
    return spans.map((span) => {
      const intact = replaced.includes(keyOf(span)) ? undefined : mapIntact(span, typed);
      return intact ?? { ...span, from: typed.mapPos(span.from, -1), to: typed.mapPos(span.to, 1) };
    });
  }

  private abandon(message: string, tone?: "error") {
    this.controller?.abort();
    this.controller = undefined;
    this.editor.dispatch({ effects: setOverlay.of({ frame: [] }) });
    this.report(message, tone);
  }

  private report: Notify = (message, tone) => {
    this.host.notify(message, tone);
    this.host.onChange();
  };
}
