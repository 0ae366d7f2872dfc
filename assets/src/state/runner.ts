// What the user can ask for: a job, a retry, a pin, or a step of the timeline.
import type { Job } from "../api/types";
import { currentProposal } from "./current";
import { type Editor, dispatchUndoStep, newId } from "./editor";
import { Execution, type RunnerHost } from "./execution";
import { gapsOf } from "./gaps";
import { shownBy } from "./novelty";
import { located, overlay, setOverlay } from "./overlay";
import { type GapState, pinned, remasked, textOf } from "./pieces";
import { type Proposal, chosenOf, proposalsIn } from "./proposals";
import type { RequestGap, Run } from "./record";
import { draftOf, instructionsOf, told, toldAfresh, toldFurther } from "./refining";
import type { Merge } from "./results";
import { proposalsOf, rejected, review, runOf, setReview } from "./review";
import { sameAs, touching } from "./spans";
import { notice, notify, openGaps, setNotice } from "./status";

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
    const run = { ...this.newRun(name), selection };
    if (!fields.includes("gaps")) return this.execution.send(run, { replaces: "scope" });
    const open = openGaps(state);
    return this.execution.fill(run, open.length ? open : gapsOf(state));
  }

  // Writes on at the cursor. No marker is typed, so a rejected draft leaves nothing behind.
  async continueHere() {
    const { state } = this.editor;
    const { to } = state.selection.main;
    const here = { from: to, to, shape: "continue" };
    const run = { ...this.newRun("fill"), shape: here.shape };
    return this.execution.fill(run, [gapsOf(state).find(touching(here)) ?? here]);
  }

  // What Fill would send now.
  get fillRequest() {
    const run = { id: "", job: "fill", settings: this.host.settings("fill") };
    return this.execution.record(run, "fill", this.execution.withContext(openGaps(this.editor.state))).request;
  }

  // The run of the current edit, or else the latest that has edits waiting, if another seed would give it others.
  get retryable() {
    const { state } = this.editor;
    const { proposals, runs } = state.field(review);
    const current = currentProposal(state, proposals);
    const isRandom = (run?: Run) => run && this.jobNamed(run.job)?.is_random;
    return [current && runOf(state, current), runs.at(-1)].find(isRandom);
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

  // The run that a further instruction would go on from.
  private get conversation() {
    const { running, latest } = this.overlay;
    const run = running?.run ?? this.draft?.run ?? (this.editor.state.field(notice)?.retry && latest?.run);
    const job = run && this.jobNamed(run.job);
    return job?.is_random && job.fields.includes("instruction") ? run : undefined;
  }

  // A first run has nothing to refine yet.
  get mayRefine() {
    return Boolean(this.conversation && (this.draft || !this.overlay.running));
  }

  get instructions() {
    return this.conversation && this.draft ? instructionsOf(this.conversation) : [];
  }

  async retryAll(further?: string) {
    const [draft, offered] = [this.draft, this.editor.state.field(notice)?.retry];
    if (!draft || (offered && !further)) return void (await offered?.(further));
    const [run, shown] = [this.execution.again(toldFurther(draft.run, further)), shownBy(draft.proposals)];
    if (!this.takesGaps(draft.run)) return this.execution.redo(run, { replaces: "scope", shown });
    return this.execution.fill(run, draft.proposals.map(this.gapUnder), { replaces: "place", shown });
  }

  // Of several fills it takes the current one. For models that follow no instruction, it is a further hint.
  async refine(instruction: string, isFollowed: boolean) {
    const [{ state }, own] = [this.editor, this.draft];
    if (!own?.isWaiting || !isFollowed) return this.retryAll(instruction);
    const fill = this.takesGaps(own.run) ? currentProposal(state, own.proposals) : undefined;
    const refined = fill ? [fill] : own.proposals;
    const { selection, draft } = draftOf(state, refined, fill ? chosenOf(fill) : own.run.selection);
    if (!draft.trim() || !state.sliceDoc(selection.from, selection.to).trim()) return this.retryAll(instruction);
    const isOfGap = Boolean(fill) || (own.run.isOfGap && sameAs(selection)(own.run.selection!));
    const run = { ...this.newRun("rewrite"), selection, isOfGap };
    const merge: Merge = { replaces: "scope", refines: refined.map(({ id }) => id) };
    return this.execution.send(told(run, [...instructionsOf(own.run), instruction], draft), merge);
  }

  // The draft is made again from the original and the other instructions. A rewrite that has none left is withdrawn.
  async takeBack(index: number) {
    const { draft } = this;
    if (!draft || this.overlay.running) return;
    const left = instructionsOf(draft.run).toSpliced(index, 1);
    const run = this.execution.again(toldAfresh(draft.run, left), draft.run.settings.seed);
    const refines = draft.proposals.map(({ id }) => id);
    if (this.takesGaps(draft.run)) return this.execution.fill(run, draft.proposals.map(this.gapUnder));
    if (left.length || draft.run.isOfGap) return this.execution.redo(run, { replaces: "scope", refines });
    const proposals = proposalsOf(this.editor.state).filter(({ id }) => !refines.includes(id));
    const said = setNotice.of({ text: "No instruction is left, so the draft is withdrawn." });
    dispatchUndoStep(this.editor, { effects: [setReview.of({ proposals }), said] });
  }

  async retry(id: string) {
    const { state } = this.editor;
    const proposal = proposalsOf(state).find((other) => other.id === id);
    const run = proposal && runOf(state, proposal);
    const job = run && this.jobNamed(run.job);
    if (!proposal || !run || !job) return;
    if (!job.is_random)
      return notify(this.editor, `${job.label} gives the same result each time, so there is nothing to retry.`);
    const merge: Merge = { replaces: "place", shown: shownBy([proposal]) };
    if (this.takesGaps(run)) return this.execution.fill(this.execution.again(run), [this.gapUnder(proposal)], merge);
    const { from, to } = chosenOf(proposal);
    // A draft is of the whole selection.
    if (run.settings.draft || run.settings.earlier)
      return this.execution.send(this.execution.again(run), { ...merge, place: { from, to } });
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
    if (!own.length) return "Nothing is written yet; to resume, go to a later step.";
    if (!own.some(isOpen)) return "All is written by now; to resume, go to an earlier step.";
    // A gap that had its last text by then is left alone, with its alternatives.
    const isFinal = (gap: RequestGap) => !isOpen(gap) && record.textsAt(gap)[1] === gap.template?.join("");
    const gaps = located(
      this.editor.state,
      own.filter((gap) => !isFinal(gap)),
    );
    return gaps.some(isOpen) ? gaps : "The text has changed here, so the run cannot be resumed.";
  }

  async resumeFrom(index: number) {
    const [run, gaps] = [this.latestRun, this.resumable(index)];
    if (typeof gaps === "string") return notify(this.editor, gaps);
    if (run)
      return this.execution.fill(this.execution.again(run), gaps, { replaces: "place", keepsAlternatives: true });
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
    const spots =
      index === undefined
        ? ((record.reply?.finding?.level !== "none" && record.reply?.heat) || []).map(record.offsets.toSpan)
        : record.heatAt(index);
    const heat = index === undefined && !typed.isEmpty ? [] : typed.intact(spots);
    const atWork = index === undefined ? [] : located(state, record.frames[index]?.gaps ?? []);
    this.editor.dispatch({ effects: [setOverlay.of({ frame, heat, replayed: index }), ...this.host.reveal(atWork)] });
  }

  // A run is stored with its edits, and the document holds its context files already.
  private newRun(job: string): Run {
    return { id: newId(), job, settings: { ...this.host.settings(job), context: undefined } };
  }

  private get overlay() {
    return this.editor.state.field(overlay);
  }

  private get latestRun(): Run | undefined {
    const { latest } = this.overlay;
    const selection = latest?.run.selection && latest.typed.wide(latest.run.selection);
    return latest && { ...latest.run, selection };
  }

  private takesGaps(run: Run) {
    return this.jobNamed(run.job)?.fields.includes("gaps");
  }

  private gapUnder = (proposal: Proposal): RequestGap => {
    const { from, to } = chosenOf(proposal);
    const { state } = this.editor;
    const run = runOf(state, proposal) ?? state.field(rejected)?.run;
    return gapsOf(state).find(sameAs({ from, to })) ?? { from, to, shape: run?.shape };
  };
}
