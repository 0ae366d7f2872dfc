// One run at a time: from the editor's text to frames, and then to a review. Nothing in the review
// changes until a result has arrived.
import type { StateEffect } from "@codemirror/state";
import type { Job, Schemas, StreamJob, WordDiff } from "../api/types";
import { type Editor, dispatchUndoStep, newId } from "./editor";
import { gapsOf } from "./gaps";
import { isRunning, located, overlay, setOverlay, trackOf } from "./overlay";
import { type GapState, pinned, remasked, textOf } from "./pieces";
import { type Proposal, chosenOf, proposalsIn } from "./proposals";
import { type Frame, type RequestGap, type Run, RunRecord } from "./record";
import { type Merge, arrival } from "./results";
import { proposalsOf, review, runOf } from "./review";
import type { Settings } from "./settings";
import { type Span, colliding, inOrder, mapAllIntact, mapWide, sameAs } from "./spans";
import { type Notice, notify, openGaps, setNotice } from "./status";
import { messageOf, percent, phaseName } from "./wording";

export interface RunnerHost {
  streamJob: StreamJob;
  wordDiffs(pairs: string[][], signal: AbortSignal): Promise<WordDiff[]>;
  settings(): Settings;
  scrollTo(position: number): StateEffect<unknown>;
}

export class Runner {
  private controller?: AbortController;

  constructor(
    private editor: Editor,
    private jobs: Job[],
    private host: RunnerHost,
  ) {}

  jobNamed(name: string) {
    return this.jobs.find((job) => job.name === name);
  }

  // Fill leaves the gaps that have an edit waiting, unless all do.
  async start(name: string) {
    const { state } = this.editor;
    const { from, to, empty } = state.selection.main;
    const fields = this.jobNamed(name)?.fields ?? [];
    const selection = empty || !fields.includes("selection") ? undefined : { from, to };
    // A run is stored with its edits, and the document holds its context files already.
    const run = { id: newId(), job: name, settings: { ...this.host.settings(), context: undefined }, selection };
    if (!fields.includes("gaps")) return this.send(run, { replaces: "scope" });
    const open = openGaps(state);
    return this.fill(run, open.length ? open : gapsOf(state));
  }

  // What Fill would send now.
  get fillRequest() {
    const run = { id: "", job: "fill", settings: this.host.settings() };
    return this.record(run, "fill", this.withContext(openGaps(this.editor.state))).request;
  }

  // The latest run that has edits waiting, if another seed would give it others.
  get retryable() {
    const { proposals, runs } = this.editor.state.field(review);
    const run = runs.findLast(({ id }) => proposals.some(({ runId }) => runId === id));
    return run && this.jobNamed(run.job)?.is_random ? run : undefined;
  }

  async retryAll() {
    const run = this.retryable;
    if (!run) return;
    if (!this.takesGaps(run)) return this.send(this.again(run), { replaces: "scope" });
    const own = proposalsOf(this.editor.state).filter(({ runId }) => runId === run.id);
    return this.fill(this.again(run), own.map(this.gapUnder));
  }

  async retry(id: string) {
    const { state } = this.editor;
    const proposal = proposalsOf(state).find((other) => other.id === id);
    const run = proposal && runOf(state, proposal);
    const job = run && this.jobNamed(run.job);
    if (!proposal || !run || !job) return;
    if (!job.is_random) return notify(this.editor, `${job.label} gives the same result each time, so it has no retry.`);
    if (this.takesGaps(run)) return this.fill(this.again(run), [this.gapUnder(proposal)]);
    const { from, to } = chosenOf(proposal);
    // A job needs some text to work on, so an insertion takes the lines beside it.
    const [above, below] = [Math.max(0, from - 1), Math.min(state.doc.length, to + 1)];
    const lines = { from: state.doc.lineAt(above).from, to: state.doc.lineAt(below).to };
    const selection = state.sliceDoc(from, to).trim() ? { from, to } : lines;
    return this.send(this.again(run), { replaces: "place", place: { from, to } }, [], selection);
  }

  // The gaps that a run would go on with from this frame, where they are now.
  resumable(index: number) {
    const { record } = this.overlay.latest ?? {};
    const gaps = located(this.editor.state, record?.gapsFrom(index) ?? []).filter((gap) => !gap.isContext);
    const isOpen = record?.frames[index]?.gaps.some(({ pieces }) => pieces.some(({ state }) => state !== "settled"));
    return isOpen ? gaps : [];
  }

  async resumeFrom(index: number) {
    const [run, gaps] = [this.latestRun, this.resumable(index)];
    if (run && gaps.length) return this.fill(this.again(run), gaps);
  }

  // Puts a runner-up in a token's place, and draws the other tokens again.
  async pin({ from, to, pieces: former }: GapState, index: number, text: string, id?: string) {
    const { state } = this.editor;
    const proposal = proposalsOf(state).find((other) => other.id === id);
    const [run, piece] = [proposal ? runOf(state, proposal) : this.latestRun, former[index]];
    if (!run || !piece) return;
    const pieces = former.with(index, pinned(piece, text));
    const gap = { from, to, template: pieces.map(remasked), pins: pieces.filter(({ isPinned }) => isPinned) };
    if (gap.template.includes(null)) return this.fill(run, [gap], { replaces: "place", keepsAlternatives: true });
    // Nothing is left to draw, so the timeline keeps the run that offered the token.
    return this.during(run, this.record(run, "fill", [gap]), async (record, signal) => {
      const edit = { ...record.offsets.toRange(gap), text: textOf(pieces), score: 1 };
      const reply = { text: "", edits: [edit], stats: { steps: 0, tokens: 0, seconds: 0 } };
      const [offer] = await proposalsIn(record, run.id, reply, (pairs) => this.host.wordDiffs(pairs, signal));
      const proposals = offer ? [{ ...offer, candidates: [{ ...chosenOf(offer), pieces }] }] : [];
      if (!signal.aborted) this.finish(reply, proposals, { replaces: "place", keepsAlternatives: true });
    });
  }

  stop() {
    if (!isRunning(this.editor.state)) return false;
    this.abandon({ text: "Stopped. Your text is as it was." });
    return true;
  }

  // Draws a recorded frame in the document. With no index, goes back to the review.
  replay(index?: number) {
    const { latest, running } = this.overlay;
    if (running || !latest) return;
    const frame = index === undefined ? [] : located(this.editor.state, latest.record.gapsAt(index));
    this.editor.dispatch({ effects: setOverlay.of({ frame, replayed: index }) });
  }

  private get overlay() {
    return this.editor.state.field(overlay);
  }

  private get latestRun(): Run | undefined {
    const { latest } = this.overlay;
    const selection = latest?.run.selection && mapWide(latest.run.selection, latest.typed);
    return latest && { ...latest.run, selection };
  }

  private takesGaps(run: Run) {
    return this.jobNamed(run.job)?.fields.includes("gaps");
  }

  // What was asked for stays. Which models answer, and how hard they try, is as the page is set now.
  private again(run: Run): Run {
    const { model, guide, steps, temperature } = this.host.settings();
    return { ...run, settings: { ...run.settings, model, guide, steps, temperature, seed: run.settings.seed + 1 } };
  }

  private gapUnder = (proposal: Proposal): RequestGap => {
    const { from, to } = chosenOf(proposal);
    return gapsOf(this.editor.state).find(sameAs({ from, to })) ?? { from, to };
  };

  private fill(run: Run, gaps: RequestGap[], merge: Merge = { replaces: "place" }) {
    return this.send(run, merge, this.withContext(gaps), undefined, "fill");
  }

  // These gaps alone are filled. The model reads the other waiting edits as if they were accepted.
  private withContext(gaps: RequestGap[]) {
    const { state } = this.editor;
    const markers = gapsOf(state).filter((gap) => gap.isMarker);
    const others = gaps.length
      ? proposalsOf(state)
          .map(chosenOf)
          .filter((one) => !gaps.some(colliding(one)))
      : [];
    const near = others.filter((one) => markers.some(colliding(one)) || gaps.some(isNear(one)));
    const proposed = near.map(({ from, to, text }) => ({ from, to, template: [text], isContext: true }));
    const waiting = markers.filter((marker) => ![...gaps, ...proposed].some(colliding(marker)));
    return inOrder([
      ...gaps.map((gap) => ({ ...gap, isMarker: markers.some(sameAs(gap)) })),
      ...proposed,
      ...waiting.map((gap) => ({ ...gap, template: [], isContext: true })),
    ]);
  }

  private record(run: Run, name: string, gaps: RequestGap[], selection?: Span) {
    const job = this.jobNamed(name);
    if (!job) throw new Error(`The server has no job named '${name}'.`);
    return new RunRecord(
      job,
      this.editor.state.sliceDoc(),
      { ...run.settings, context: this.host.settings().context },
      gaps,
      selection,
    );
  }

  private send(run: Run, merge: Merge, gaps: RequestGap[] = [], selection = run.selection, job = run.job) {
    const { host } = this;
    return this.during(run, this.record(run, job, gaps, selection), async (record, signal) => {
      const onFrame = (frame: Schemas["Frame"]) => signal.aborted || this.show(record, record.add(frame));
      const reply = await host.streamJob(record.job.name, record.request, signal, onFrame);
      const proposals = await proposalsIn(record, run.id, reply, (pairs) => host.wordDiffs(pairs, signal));
      if (signal.aborted) return;
      record.reply = reply;
      this.editor.dispatch({ effects: setOverlay.of({ latest: this.overlay.running }) });
      this.finish(reply, proposals, merge);
    });
  }

  private async during(run: Run, record: RunRecord, work: (record: RunRecord, signal: AbortSignal) => Promise<void>) {
    if (isRunning(this.editor.state)) return;
    const { signal } = (this.controller = new AbortController());
    const started = setOverlay.of({ running: trackOf(run, record), frame: [], replayed: undefined });
    this.editor.dispatch({ effects: [started, setNotice.of({ text: "Waiting for the model…", tone: "busy" })] });
    await work(record, signal).catch(
      (error) => signal.aborted || this.abandon({ text: messageOf(error), tone: "error" }),
    );
  }

  private show(record: RunRecord, { step, phase, progress, heat: scanned }: Frame) {
    const { running, latest, heat: earlier } = this.overlay;
    if (!running) return;
    const own = record.gaps.filter((gap) => !gap.isContext);
    if (own.length && !mapAllIntact(own, running.typed).length)
      return this.abandon({ text: "Stopped, because the gaps were edited." });
    const isContext = (gap: Span) => record.gaps.find(sameAs(gap))?.isContext;
    const frame = mapAllIntact(
      record.gapsAt().filter((gap) => !isContext(gap)),
      running.typed,
    );
    const heat = [...(latest?.record === record ? earlier : []), ...mapAllIntact(scanned, running.typed)];
    const text = `${phaseName(phase)}… step ${step}${progress ? `, ${percent(progress)}` : ""}`;
    this.editor.dispatch({
      effects: [setOverlay.of({ frame, heat, latest: running }), setNotice.of({ text, tone: "busy" })],
    });
  }

  private finish(reply: Schemas["Reply"], proposals: Proposal[], merge: Merge) {
    const { effects, unseen } = arrival(this.editor.state, reply, proposals, merge);
    dispatchUndoStep(this.editor, {
      effects: unseen === undefined ? effects : [...effects, this.host.scrollTo(unseen)],
    });
  }

  private abandon(notice: Notice) {
    this.controller?.abort();
    this.editor.dispatch({ effects: [setOverlay.of({ frame: [], running: undefined }), setNotice.of(notice)] });
  }
}

// A request takes only so many gaps, and the model reads only so far.
const isNear = (a: Span) => (b: Span) => Math.max(a.from - b.to, b.from - a.to) < 300;
