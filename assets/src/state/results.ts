// How a result enters the review. It is one undo step, so the edits that it replaces can be had back.
import type { EditorState, StateEffect } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { removeMask } from "./gaps";
import { type Shown, textsShownAt } from "./novelty";
import { overlay, setOverlay } from "./overlay";
import { type Candidate, type Proposal, chosenOf } from "./proposals";
import { joined, review, runOf, setReview } from "./review";
import { type Span, inOrder, mapAllIntact, mapEdit, mapWide, sameAs, touching, within } from "./spans";
import { type Notice, setNotice } from "./status";
import { setVerdict } from "./verdict";
import { counted } from "./wording";

// New edits always replace those in the same place. With "scope" they also replace the same job's others in
// the text that was worked on. With a `place`, only the new edits that touch it are wanted. A retry has
// what was `shown` before, and counts its `tries`.
export type Merge = {
  replaces: "scope" | "place";
  place?: Span;
  keepsAlternatives?: boolean;
  shown?: Shown[];
  tries?: number;
};

function withEarlierAlternatives(proposal: Proposal, earlier: Proposal[]): Proposal {
  const isOther = (text: string) => !proposal.candidates.some((candidate) => candidate.text === text);
  const here = earlier.flatMap((one) => [chosenOf(one), ...one.candidates.filter((_, at) => at !== one.choice)]);
  const others = here.filter(sameAs(chosenOf(proposal))).filter(({ text }) => isOther(text));
  return { ...proposal, candidates: [...proposal.candidates, ...others] };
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
  const placed = (candidate: Candidate) =>
    mapEdit({ ...candidate, passes: candidate.passes && typed.empty }, typed, (from, to) =>
      record.text.slice(from, to),
    ) ?? [];
  const added = own
    .map((proposal) => ({ ...proposal, candidates: proposal.candidates.flatMap(placed) }))
    .filter(({ candidates }) => candidates.length);
  const inReply = <T extends Schemas["Range"]>(spans?: T[] | null) =>
    mapAllIntact(spans?.map(record.offsets.toSpan) ?? [], typed);

  const scope = mapWide(merge.place ?? record.selection ?? { from: 0, to: record.text.length }, typed);
  const isOutdated = (proposal: Proposal) =>
    (merge.replaces === "scope" || merge.place) &&
    runOf(state, proposal)?.job === run.job &&
    within(scope)(chosenOf(proposal));
  // Where chance plays a part, a run with nothing to show does not disprove the one before it.
  const waiting =
    added.length || !record.job.is_random
      ? before.proposals.filter((proposal) => !isOutdated(proposal))
      : before.proposals;
  const offered = merge.keepsAlternatives ? added.map((one) => withEarlierAlternatives(one, before.proposals)) : added;
  // A rewrite's flags are a draft, which the next one replaces.
  const flags =
    reply.flags || (run.job === "rewrite" && added.length)
      ? [...before.flags.filter((flag) => !within(scope)(flag)), ...inReply(reply.flags)]
      : before.flags;
  const selection = run.selection && mapWide(run.selection, typed);
  const runs = [...before.runs.filter(({ id }) => id !== run.id), { ...run, selection }];

  const after = joined(waiting, offered);

  const unchanged = record.gaps.filter((gap) => !gap.isContext && !own.map(chosenOf).some(sameAs(gap)));
  const isDeadEnd = unchanged.length || (!own.length && record.frames.length) || (shown && !own.length);
  const replaced = before.proposals.filter(({ id, runId }) => runId !== run.id && !after.some((one) => one.id === id));
  const isOutrun = reply.checks && !typed.empty;
  const sentences = [
    own.length > added.length ? `${counted(own.length - added.length, "edit")} dropped, as you typed there.` : "",
    replaced.length ? `This replaced ${counted(replaced.length, "earlier edit")}.` : "",
    unchanged.length && !(shown && !own.length)
      ? `Unchanged: ${counted(unchanged.length, "gap")} came back as before.`
      : "",
    shown && !own.length && !reply.flags?.length
      ? `Nothing new came of ${merge.tries ?? 1} ${(merge.tries ?? 1) > 1 ? "tries" : "try"}.`
      : "",
    isOutrun ? "Not checked, because the text changed during the run." : "",
    ...(reply.notes ?? []).filter((note) => !((isOutrun || (shown && !own.length)) && /\bpass/i.test(note))),
    record.reply ? `Done in ${counted(reply.stats.steps, "step")}.` : "Pinned.",
  ];
  const changesReview = added.length || before.proposals.length || flags.length || before.flags.length;
  // A mask stays while an earlier edit waits on it.
  const lifted = mapAllIntact(unchanged, typed).filter(
    (gap) => !gap.isMarker && !after.map(chosenOf).some(sameAs(gap)),
  );
  const effects: StateEffect<unknown>[] = [
    // The scan's doubt gives way to the places of the likeliest repairs.
    setOverlay.of({ frame: [], running: undefined, heat: inReply(reply.heat) }),
    ...(changesReview ? [setReview.of({ proposals: after, flags, runs })] : []),
    ...lifted.map((gap) => removeMask.of(gap)),
    setVerdict.of((typed.empty && reply.checks) || null),
    setNotice.of({ text: sentences.filter(Boolean).join(" "), retry: isDeadEnd ? retry : undefined }),
  ];
  // A user who is typing elsewhere is not taken away from there.
  return { effects, toShow: typed.empty ? inOrder(added.map(chosenOf)) : [] };
}
