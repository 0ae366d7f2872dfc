// What the user can ask for: a job, a retry, a pin, or a step of the timeline.
import type { Job } from "../api/types";
import { type Editor, newId } from "./editor";
import { Execution, type RunnerHost } from "./execution";
import { gapsOf } from "./gaps";
import { shownBy } from "./novelty";
import { located, overlay, setOverlay } from "./overlay";
import { type GapState, pinned, remasked, textOf } from "./pieces";
import { type Proposal, chosenOf, proposalsIn } from "./proposals";
import type { RequestGap, Run } from "./record";
import { draftOf, toldFurther } from "./refining";
import type { Merge } from "./results";
import { nearestProposal, proposalsOf, rejected, review, runOf } from "./review";
import { mapAllIntact, mapWide, sameAs } from "./spans";
import { notice, notify, openGaps } from "./status";

export class Runner {
  private execution = new Execution(this.editor, this.jobs, this.host);

  constructor(
    private editor: Editor,
    private jobs: Job[],
    private host: RunnerHost,
  ) {}

  jobNamed(name: string) {
    return this.execution.jobNamed(name);
  }

  stop() {
    return this.execution.stop();
  }

  // Fill leaves the gaps that have an edit waiting, unless all do.
  async start(name: string) {
    const { state } = this.editor;
    const { from, to, empty } = state.selection.main;
    const fields = this.jobNamed(name)?.fields ?? [];
    const selection = empty || !fields.includes("selection") ? undefined : { from, to };
    // A run is stored with its edits, and the document holds its context files already.
    const run = { id: newId(), job: name, settings: { ...this.host.settings(name), context: undefined }, selection };
    if (!fields.includes("gaps")) return this.execution.send(run, { replaces: "scope" });
    const open = openGaps(state);
    return this.execution.fill(run, open.length ? open : gapsOf(state));
  }

  // What Fill would send now.
  get fillRequest() {
    const run = { id: "", job: "fill", settings: this.host.settings("fill") };
    return this.execution.record(run, "fill", this.execution.withContext(openGaps(this.editor.state))).request;
  }

  // The latest run that has edits waiting, if another seed would give it others.
  get retryable() {
    const { proposals, runs } = this.editor.state.field(review);
    const run = runs.findLast(({ id }) => proposals.some(({ runId }) => runId === id));
    return run && this.jobNamed(run.job)?.is_random ? run : undefined;
  }

  // What Retry and a further instruction are about: a fill that has just been rejected, the edits that wait, or else
  // any that have just been rejected.
  get draft() {
    const { state } = this.editor;
    const [run, last] = [this.retryable, state.field(rejected)];
    const isOver = last && this.jobNamed(last.run.job)?.is_random && (!run || this.takesGaps(last.run));
    if (isOver) return { ...last, isWaiting: false };
    return run && { run, proposals: proposalsOf(state).filter(({ runId }) => runId === run.id), isWaiting: true };
  }

  get mayRefine() {
    const { state } = this.editor;
    const run = this.draft?.run ?? (state.field(notice)?.retry && this.overlay.latest?.run);
    return Boolean(run && this.jobNamed(run.job)?.fields.includes("instruction"));
  }

  async retryAll(further?: string) {
    const [draft, offered] = [this.draft, this.editor.state.field(notice)?.retry];
    if (!draft || (offered && !further)) return void (await offered?.(further));
    const [run, shown] = [this.execution.again(toldFurther(draft.run, further)), shownBy(draft.proposals)];
    if (!this.takesGaps(run)) return this.execution.send(run, { replaces: "scope", shown });
    return this.execution.fill(run, draft.proposals.map(this.gapUnder), { replaces: "place", shown });
  }

  // Of several fills it takes the nearest. For models that follow no instruction, it is a further hint.
  async refine(instruction: string, isFollowed: boolean) {
    const [{ state }, own] = [this.editor, this.draft];
    if (!own?.isWaiting || !isFollowed) return this.retryAll(instruction);
    const fill = this.takesGaps(own.run) ? nearestProposal(state, own.proposals) : undefined;
    const { selection, draft } = draftOf(
      state,
      fill ? [fill] : own.proposals,
      fill ? chosenOf(fill) : own.run.selection,
    );
    if (!draft.trim() || !state.sliceDoc(selection.from, selection.to).trim()) return this.retryAll(instruction);
    const settings = { ...this.host.settings("rewrite"), context: undefined, instruction, draft };
    const run = { id: newId(), job: "rewrite", settings, selection, isOfGap: Boolean(fill) || own.run.isOfGap };
    return this.execution.send(run, { replaces: "scope" });
  }

  async retry(id: string) {
    const { state } = this.editor;
    const proposal = proposalsOf(state).find((other) => other.id === id);
    const run = proposal && runOf(state, proposal);
    const job = run && this.jobNamed(run.job);
    if (!proposal || !run || !job) return;
    if (!job.is_random) return notify(this.editor, `${job.label} gives the same result each time, so it has no retry.`);
    const merge: Merge = { replaces: "place", shown: shownBy([proposal]) };
    if (this.takesGaps(run)) return this.execution.fill(this.execution.again(run), [this.gapUnder(proposal)], merge);
    const { from, to } = chosenOf(proposal);
    // A draft is of the whole selection.
    if (run.settings.draft) return this.execution.send(this.execution.again(run), { ...merge, place: { from, to } });
    // A job needs some text to work on, so an insertion takes the lines beside it.
    const [above, below] = [Math.max(0, from - 1), Math.min(state.doc.length, to + 1)];
    const lines = { from: state.doc.lineAt(above).from, to: state.doc.lineAt(below).to };
    const selection = state.sliceDoc(from, to).trim() ? { from, to } : lines;
    return this.execution.send(this.execution.again(run), { ...merge, place: { from, to } }, [], selection);
  }

  // The gaps that a run would go on with from this frame, where they are now, or else why it cannot.
  resumable(index: number): RequestGap[] | string {
    const { record } = this.overlay.latest ?? {};
    if (record && !record.job.is_random) return `${record.job.label} has one result, so it cannot be resumed.`;
    if (!record?.frames[index]) return "To resume, go to an earlier step.";
    const own = record.gapsFrom(index).filter((gap) => !gap.isContext);
    const isOpen = ({ template }: RequestGap) => template?.includes(null) ?? true;
    if (!own.length) return "No text is begun yet; to resume, go to a later step.";
    if (!own.some(isOpen)) return "All has settled by now; to resume, go to an earlier step.";
    const gaps = located(this.editor.state, own);
    return gaps.some(isOpen) ? gaps : "The text has changed here, so the run cannot be resumed.";
  }

  async resumeFrom(index: number) {
    const [run, gaps] = [this.latestRun, this.resumable(index)];
    if (typeof gaps === "string") return notify(this.editor, gaps);
    if (run) return this.execution.fill(this.execution.again(run), gaps);
  }

  // Puts a runner-up in a token's place, and draws the other tokens again.
  async pin({ from, to, pieces: former }: GapState, index: number, text: string, id?: string) {
    const { state } = this.editor;
    const proposal = proposalsOf(state).find((other) => other.id === id);
    const [run, piece] = [proposal ? runOf(state, proposal) : this.latestRun, former[index]];
    if (!run || !piece) return;
    const pieces = former.with(index, pinned(piece, text));
    const gap = { from, to, template: pieces.map(remasked), pins: pieces.filter(({ isPinned }) => isPinned) };
    const merge: Merge = { replaces: "place", keepsAlternatives: true };
    if (gap.template.includes(null)) return this.execution.fill(run, [gap], merge);
    // Nothing is left to draw, so the timeline keeps the run that offered the token.
    return this.execution.during(run, this.execution.record(run, "fill", [gap]), merge, async (record, signal) => {
      const edit = { ...record.offsets.toRange(gap), text: textOf(pieces), score: 1 };
      const reply = { text: "", edits: [edit], stats: { steps: 0, tokens: 0, seconds: 0 } };
      const [offer] = await proposalsIn(record, run.id, reply, (pairs) => this.host.wordDiffs(pairs, signal));
      const proposals = offer ? [{ ...offer, candidates: [{ ...chosenOf(offer), pieces }] }] : [];
      if (!signal.aborted) this.execution.finish(reply, proposals, merge);
    });
  }

  // Draws a recorded frame in the document. With no index, goes back to the review.
  replay(index?: number) {
    const { latest, running } = this.overlay;
    if (running || !latest) return;
    const { state } = this.editor;
    const { record, typed } = latest;
    const frame = index === undefined ? [] : located(state, record.gapsAt(index));
    const spots = index === undefined ? (record.reply?.heat ?? []).map(record.offsets.toSpan) : record.heatAt(index);
    const heat = index === undefined && !typed.empty ? [] : mapAllIntact(spots, typed);
    const atWork = index === undefined ? [] : located(state, record.frames[index]?.gaps ?? []);
    this.editor.dispatch({ effects: [setOverlay.of({ frame, heat, replayed: index }), ...this.host.reveal(atWork)] });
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

  private gapUnder = (proposal: Proposal): RequestGap => {
    const { from, to } = chosenOf(proposal);
    return gapsOf(this.editor.state).find(sameAs({ from, to })) ?? { from, to };
  };
}
