// One run at a time: from the editor's text to frames, and then to a review. Nothing in the review
// changes until a result has arrived.
import type { StateEffect } from "@codemirror/state";
import type { Job, Schemas, StreamJob, WordDiff } from "../api/types";
import { markRun } from "./details";
import { type Editor, dispatchUndoStep } from "./editor";
import { gapsOf, masks } from "./gaps";
import { shownBy, withoutRepeats } from "./novelty";
import { isRunning, overlay, setOverlay, trackOf } from "./overlay";
import { type Proposal, chosenOf, proposalsIn } from "./proposals";
import { type Frame, type RequestGap, type Run, RunRecord } from "./record";
import { asOneEdit, toldFurther, withDraftInDoubt } from "./refining";
import { type Merge, arrival } from "./results";
import { proposalsOf } from "./review";
import type { Settings } from "./settings";
import { type Span, colliding, inOrder, sameAs, touching } from "./spans";
import { type Notice, notify, setNotice } from "./status";
import { setVerdict } from "./verdict";
import { UNREACHABLE, activityName, messageOf, percent, queueText } from "./wording";

export interface RunnerHost {
  streamJob: StreamJob;
  wordDiffs(pairs: string[][], signal: AbortSignal): Promise<WordDiff[]>;
  settings(job: string): Settings;
  // What scrolls to the first of these, unless one is in sight.
  reveal(spans: Span[]): StateEffect<unknown>[];
}

// The temperature of each try after a retry's first, for as long as nothing new comes.
const BOLDER_TEMPERATURES = [1, 1.4];

export class Execution {
  private controller?: AbortController;
  // The last that each run has used. Undo brings back an earlier one, whose successor has been seen.
  private seeds = new Map<string, number>();

  constructor(
    private editor: Editor,
    private jobs: Job[],
    private host: RunnerHost,
  ) {}

  jobNamed(name: string) {
    return this.jobs.find((job) => job.name === name);
  }

  stop() {
    if (!isRunning(this.editor.state)) return false;
    this.abandon({ text: "Stopped. Your text is as it was." });
    return true;
  }

  // What was asked for stays. Which models answer, and how hard they try, is as the page is set now.
  again(run: Run, seed = Math.max(run.settings.seed, this.seeds.get(run.id) ?? 0) + 1): Run {
    const { model, guide, steps, temperature } = this.host.settings(run.job);
    this.seeds.set(run.id, seed);
    return { ...run, settings: { ...run.settings, model, guide, steps, temperature, seed } };
  }

  // What repeats the run that is ending, where its text is now. It holds until the text changes again.
  private repetition(merge: Merge, keepsSeed = false) {
    const { run, record, typed } = this.overlay.running!;
    const own = record.gaps.filter((gap) => !gap.isContext);
    const gaps = typed.intact(own);
    const [scope, selection, place] = [run.selection, record.selection, merge.place].map(
      (span) => span && typed.wide(span),
    );
    if ((own.length && !gaps.length) || !(keepsSeed || record.job.is_random)) return undefined;
    return (further?: string) => {
      const next = this.again(
        toldFurther({ ...run, selection: scope }, further),
        keepsSeed ? run.settings.seed : undefined,
      );
      const waiting = proposalsOf(this.editor.state).filter(
        (one) => one.runId === run.id || gaps.some(touching(chosenOf(one))),
      );
      const earlier = typed.isEmpty ? (merge.shown ?? []) : [];
      const shown = keepsSeed && !merge.shown ? undefined : [...earlier, ...shownBy(waiting)];
      const now = { ...merge, place, shown, tries: undefined };
      return gaps.length ? this.fill(next, gaps, now) : this.redo(next, now, selection);
    };
  }

  // A refined fill that has lost its draft is a fill again, of the gap that was its selection.
  redo(run: Run, merge: Merge, selection = run.selection) {
    if (run.job !== "fill" || !selection) return this.send(run, merge, [], selection);
    const gap = gapsOf(this.editor.state).find(sameAs(selection)) ?? selection;
    return this.fill({ ...run, selection: undefined }, [gap], { ...merge, replaces: "place" });
  }

  fill(run: Run, gaps: RequestGap[], merge: Merge = { replaces: "place" }) {
    return this.send(run, merge, this.withContext(gaps), undefined, "fill");
  }

  // These gaps alone are filled. The model reads the other waiting edits as if they were accepted.
  withContext(gaps: RequestGap[]) {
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

  record(run: Run, name: string, gaps: RequestGap[], selection?: Span) {
    const job = this.jobNamed(name);
    if (!job) throw new Error(`The server has no job named '${name}'.`);
    return new RunRecord(
      job,
      this.editor.state.sliceDoc(),
      { ...run.settings, context: this.host.settings(name).context },
      gaps,
      selection,
      this.editor.state.field(masks),
    );
  }

  send(run: Run, merge: Merge, gaps: RequestGap[] = [], selection = run.selection, job = run.job): Promise<void> {
    const { host } = this;
    return this.during(run, this.record(run, job, gaps, selection), merge, async (record, signal) => {
      const onFrame = (frame: Schemas["Frame"]) => {
        if (signal.aborted) return;
        if (frame.phase === "queued") notify(this.editor, queueText(frame.ahead), "busy");
        else this.show(record, record.add(frame));
      };
      const sent = await host.streamJob(job, record.request, signal, onFrame);
      if (signal.aborted) return;
      const answer = job === "rewrite" ? withDraftInDoubt(sent) : sent;
      const whole = run.isOfGap && record.selection ? asOneEdit(record, answer) : answer;
      const reply = merge.shown ? withoutRepeats(record, whole, merge.shown) : whole;
      const { tries = 1 } = merge;
      const temperature = BOLDER_TEMPERATURES[tries - 1];
      const isEmpty = !reply.edits.length && !reply.suggestions?.length && !reply.flags?.length;
      if (merge.shown && isEmpty && temperature && this.overlay.running?.typed.isEmpty) {
        const next = this.again(run);
        const settings = {
          ...next.settings,
          temperature: Math.max(temperature, Number(next.settings.temperature) || 0),
        };
        this.editor.dispatch({ effects: setOverlay.of({ running: undefined }) });
        return this.send({ ...next, settings }, { ...merge, tries: tries + 1 }, gaps, selection, job);
      }
      const proposals = await proposalsIn(record, run.id, reply, (pairs) => host.wordDiffs(pairs, signal));
      if (signal.aborted) return;
      record.reply = reply;
      this.editor.dispatch({ effects: setOverlay.of({ latest: this.overlay.running }) });
      this.finish(reply, proposals, merge);
    });
  }

  async during(
    run: Run,
    record: RunRecord,
    merge: Merge,
    work: (record: RunRecord, signal: AbortSignal) => Promise<void>,
  ) {
    if (isRunning(this.editor.state)) return;
    const { signal } = (this.controller = new AbortController());
    const started = setOverlay.of({ running: trackOf(run, record), frame: [], replayed: undefined });
    const waiting = setNotice.of({ text: queueText(), tone: "busy" });
    const places = this.host.reveal(record.gaps.filter((gap) => !gap.isContext));
    this.editor.dispatch({ effects: [started, waiting, markRun.of(null), setVerdict.of(null), ...places] });
    await work(record, signal).catch((error) => {
      if (signal.aborted) return;
      const text = messageOf(error);
      // A request that is refused before any work would be refused again.
      const retry =
        text === UNREACHABLE || record.frames.length ? this.repetition(merge, text === UNREACHABLE) : undefined;
      this.abandon({ text, tone: "error", retry });
    });
  }

  private get overlay() {
    return this.editor.state.field(overlay);
  }

  private show(record: RunRecord, current: Frame) {
    const { step, phase, progress, heat: scanned } = current;
    const { running, latest, heat: earlier, frame: drawn } = this.overlay;
    if (!running) return;
    const own = record.gaps.filter((gap) => !gap.isContext);
    if (own.length && !running.typed.intact(own).length)
      return this.abandon({ text: "Stopped, because you changed the text that was being written." });
    const isOwn = (gap: Span) => !record.isContext(gap);
    const frame = running.typed.intact(record.gapsAt().filter(isOwn));
    // The view follows the run to each new place, unless the user is typing elsewhere.
    const begun = running.typed.isEmpty ? current.gaps.filter((gap) => isOwn(gap) && !drawn.some(touching(gap))) : [];
    const heat = [...(latest?.record === record ? earlier : []), ...running.typed.intact(scanned)];
    const text = `${activityName(phase)}… ${progress ? percent(progress) : step ? `step ${step}` : ""}`.trim();
    this.editor.dispatch({
      effects: [
        setOverlay.of({ frame, heat, latest: running }),
        setNotice.of({ text, tone: "busy" }),
        ...this.host.reveal(begun),
      ],
    });
  }

  finish(reply: Schemas["Reply"], proposals: Proposal[], merge: Merge) {
    const { effects, toShow } = arrival(this.editor.state, reply, proposals, merge, this.repetition(merge));
    dispatchUndoStep(this.editor, { effects: [...effects, ...this.host.reveal(toShow)] });
  }

  private abandon(notice: Notice) {
    this.controller?.abort();
    this.editor.dispatch({ effects: [setOverlay.of({ frame: [], running: undefined }), setNotice.of(notice)] });
  }
}

// A request takes only so many gaps, and the model reads only so far.
const isNear = (a: Span) => (b: Span) => Math.max(a.from - b.to, b.from - a.to) < 300;
