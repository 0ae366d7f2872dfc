// How a result enters the review. It is one undo step, so the edits that it replaces can be had back.
import type { EditorState, StateEffect } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { inReadingOrder, pointAt } from "./current";
import { details, setDetails } from "./details";
import { removeMask } from "./gaps";
import { type Shown, textsShownAt } from "./novelty";
import { overlay, setOverlay } from "./overlay";
import { type Candidate, type Proposal, chosenOf, isHeld, isInDoubt } from "./proposals";
import type { Run } from "./record";
import { withEarlierDoubt } from "./refining";
import { joined, review, runOf, setReview } from "./review";
import { type Span, sameAs, touching, within } from "./spans";
import { type Notice, setNotice } from "./status";
import { setVerdict } from "./verdict";
import { counted } from "./wording";

// New edits always replace those in the same place. With "scope" they also replace the same job's others in
// the text that was worked on. With a `place`, only the new edits that touch it are wanted. A retry has
// what was `shown` before, and counts its `tries`. The edits of a draft that it `refines` go even if none come.
export type Merge = {
  replaces: "scope" | "place";
  place?: Span;
  keepsAlternatives?: boolean;
  shown?: Shown[];
  tries?: number;
  refines?: string[];
};

function withEarlierAlternatives(proposal: Proposal, earlier: Proposal[]): Proposal {
  const isOther = (text: string) => !proposal.candidates.some((candidate) => candidate.text === text);
  const here = earlier.flatMap((one) => [chosenOf(one), ...one.candidates.filter((_, at) => at !== one.choice)]);
  const others = here.filter(sameAs(chosenOf(proposal))).filter(({ text }) => isOther(text));
  return { ...proposal, candidates: [...proposal.candidates, ...others] };
}

// Words stay in their box until something has come of them. From then on they are in the list under the draft.
function emptiedBoxes(state: EditorState, run: Run) {
  const isUsed = (box: "instruction" | "further") => state.field(details)[box].trim() === run.settings.instruction;
  const boxes = (["instruction", "further"] as const).filter(isUsed);
  return boxes.map((box) => setDetails.of({ [box]: "" }));
}

// `proposals` and `merge` are in the offsets of the run that is ending. `retry` is offered if a place got no edit.
export function arrival(
  state: EditorState,
  reply: Schemas["Reply"],
  proposals: Proposal[],
  merge: Merge,
  retry?: Notice["retry"],
) {
  const { run, record, typed } = state.field(overlay).running!;
  const before = state.field(review);
  const { shown } = merge;
  const own = proposals
    .filter((proposal) => !record.isContext(chosenOf(proposal)))
    .filter((proposal) => !merge.place || touching(merge.place)(chosenOf(proposal)))
    .map((proposal) => (shown ? { ...proposal, earlier: textsShownAt(shown, chosenOf(proposal)) } : proposal));
  const refined = before.proposals.filter(({ id }) => merge.refines?.includes(id)).map(chosenOf);
  function placed(candidate: Candidate) {
    const edit = typed.edit({ ...candidate, passes: candidate.passes && typed.isEmpty });
    return edit ? withEarlierDoubt(edit, refined) : [];
  }
  const added = own
    .map((proposal) => ({ ...proposal, candidates: proposal.candidates.flatMap(placed) }))
    .filter(({ candidates }) => candidates.length);
  const inReply = <T extends Schemas["Range"]>(spans?: T[] | null) =>
    typed.intact(spans?.map(record.offsets.toSpan) ?? []);

  const scope = typed.wide(merge.place ?? record.selection ?? { from: 0, to: record.text.length });
  const isOutdated = (proposal: Proposal) =>
    (merge.replaces === "scope" || merge.place) &&
    runOf(state, proposal)?.job === run.job &&
    within(scope)(chosenOf(proposal));
  // Where chance plays a part, a run with nothing to show does not disprove the one before it.
  const isRefined = ({ id }: Proposal) => Boolean(merge.refines?.includes(id) && (own.length ? added.length : !shown));
  const isWithdrawn = !own.length && before.proposals.some(isRefined);
  const waiting = (
    added.length || !record.job.is_random
      ? before.proposals.filter((proposal) => !isOutdated(proposal))
      : before.proposals
  ).filter((proposal) => !isRefined(proposal));
  const offered = merge.keepsAlternatives ? added.map((one) => withEarlierAlternatives(one, before.proposals)) : added;
  const raised = inReply(reply.flags);
  const renewsFlags = reply.flags || (run.job === "rewrite" && (added.length || isWithdrawn));
  const flags = renewsFlags
    ? [...before.flags.filter((flag) => !within(scope)(flag) && !raised.some(sameAs(flag))), ...raised]
    : before.flags;
  const selection = run.selection && typed.wide(run.selection);
  const runs = [...before.runs.filter(({ id }) => id !== run.id), { ...run, selection }];

  const after = joined(waiting, offered);

  const unchanged = record.gaps.filter((gap) => !gap.isContext && !own.map(chosenOf).some(sameAs(gap)));
  const isDeadEnd = unchanged.length || (!own.length && !isWithdrawn && record.frames.length) || (shown && !own.length);
  const replaced = before.proposals.filter(
    ({ id, runId }) => runId !== run.id && !merge.refines?.includes(id) && !after.some((one) => one.id === id),
  );
  const isOutrun = reply.checks && !typed.isEmpty;
  // A doubt is said beside its edit.
  const doubts = added.flatMap((one) => (chosenOf(one).held || undefined)?.split("; ") ?? []);
  const notes = (reply.notes ?? []).filter((note) => !doubts.some((doubt) => note.includes(doubt)));
  const level = reply.finding?.level;
  const sentences = [
    own.length > added.length ? `${counted(own.length - added.length, "edit")} dropped, because you typed there.` : "",
    replaced.length ? `This replaced ${counted(replaced.length, "earlier edit")}.` : "",
    unchanged.length && !(shown && !own.length)
      ? `Nothing new was written for ${counted(unchanged.length, "gap")}.`
      : "",
    shown && !own.length && !reply.flags?.length
      ? `Nothing new came of ${merge.tries ?? 1} ${(merge.tries ?? 1) > 1 ? "tries" : "try"}.`
      : "",
    isOutrun ? "Not checked, because the text changed during the run." : "",
    ...notes.filter((note) => !((isOutrun || (shown && !own.length)) && /\bpass/i.test(note))),
  ].filter(Boolean);
  const isSilent = !sentences.length && !added.length && !reply.flags?.length;
  const changesReview = added.length || before.proposals.length || flags.length || before.flags.length;
  // A mask stays while an earlier edit waits on it.
  const lifted = typed.intact(unchanged).filter((gap) => !gap.isMarker && !after.map(chosenOf).some(sameAs(gap)));
  const declined = [...before.declined, ...typed.intact(unchanged).map(({ from, to }) => ({ from, to }))];
  const first =
    added.find((one) => touching(state.selection.main)(chosenOf(one)) && state.selection.main.empty) ??
    inReadingOrder(added).find((one) => isHeld(one) && isInDoubt(one)) ??
    inReadingOrder(added)[0];
  const effects: StateEffect<unknown>[] = [
    // The scan's doubt gives way to the places of the likeliest repairs.
    setOverlay.of({ frame: [], running: undefined, heat: level === "none" ? [] : inReply(reply.heat) }),
    ...(changesReview ? [setReview.of({ proposals: after, flags, runs, declined })] : []),
    ...((added.length || isWithdrawn) && record.job.fields.includes("instruction") ? emptiedBoxes(state, run) : []),
    ...lifted.map((gap) => removeMask.of(gap)),
    setVerdict.of((typed.isEmpty && reply.checks) || null),
    setNotice.of({
      text: isSilent ? (isWithdrawn ? "The draft is withdrawn." : "Nothing was changed.") : sentences.join(" "),
      tone: level === "likely" ? "warning" : "done",
      retry: isDeadEnd ? retry : undefined,
    }),
    ...(first && typed.isEmpty ? [pointAt.of(first.id)] : []),
  ];
  // A user who is typing elsewhere is not taken away from there.
  return { effects, toShow: typed.isEmpty && first ? [chosenOf(first)] : [] };
}
