// How a result enters the review. It is one undo step, so the edits that it replaces can be had back.
import type { EditorState, StateEffect } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { removeMask } from "./gaps";
import { overlay, setOverlay } from "./overlay";
import { type Proposal, chosenOf } from "./proposals";
import { joined, review, runOf, setReview } from "./review";
import { type Span, mapAllIntact, mapWide, sameAs, touching, within } from "./spans";
import { setNotice } from "./status";
import { counted } from "./wording";

// New edits always replace those in the same place. With "scope" they also replace the same job's others in
// the text that was worked on. With a `place`, only the new edits that touch it are wanted.
export type Merge = { replaces: "scope" | "place"; place?: Span; keepsAlternatives?: boolean };

function withEarlierAlternatives(proposal: Proposal, earlier: Proposal[]): Proposal {
  const isOther = (text: string) => !proposal.candidates.some((candidate) => candidate.text === text);
  const here = earlier.flatMap((one) => [chosenOf(one), ...one.candidates.filter((_, at) => at !== one.choice)]);
  const others = here.filter(sameAs(chosenOf(proposal))).filter(({ text }) => isOther(text));
  return { ...proposal, candidates: [...proposal.candidates, ...others] };
}

// `proposals` and `merge` are in the offsets of the run that is ending. `unseen` is a place to scroll to.
export function arrival(state: EditorState, reply: Schemas["Reply"], proposals: Proposal[], merge: Merge) {
  const { run, record, typed } = state.field(overlay).running!;
  const before = state.field(review);
  const own = proposals
    .filter((proposal) => !record.gaps.find(sameAs(chosenOf(proposal)))?.isContext)
    .filter((proposal) => !merge.place || touching(merge.place)(chosenOf(proposal)));
  const intact = own
    .map((proposal) => ({ ...proposal, candidates: mapAllIntact(proposal.candidates, typed) }))
    .map(({ candidates, ...rest }) => ({
      ...rest,
      candidates: candidates.map((candidate) => ({ ...candidate, passes: Boolean(candidate.passes) && typed.empty })),
    }))
    .filter(({ candidates }) => candidates.length);
  const [added, weak] = reply.edits.length ? [intact, []] : [[], intact];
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
  const flags = reply.flags
    ? [...before.flags.filter((flag) => !within(scope)(flag)), ...inReply(reply.flags)]
    : before.flags;
  const selection = run.selection && mapWide(run.selection, typed);
  const runs = [...before.runs.filter(({ id }) => id !== run.id), { ...run, selection }];

  const unchanged = record.gaps.filter((gap) => !gap.isContext && !own.map(chosenOf).some(sameAs(gap)));
  const dropped = reply.edits.length ? own.length - intact.length : 0;
  const sentences = [
    dropped ? `${counted(dropped, "edit")} dropped, as you typed there.` : "",
    unchanged.length ? `Unchanged: ${counted(unchanged.length, "gap")} came back as before.` : "",
    merge.place && !own.length ? "That gave no other edit here." : "",
    ...(reply.notes ?? []),
    record.reply ? `Done in ${counted(reply.stats.steps, "step")}.` : "Pinned.",
  ];
  const changesReview =
    intact.length || before.proposals.length || before.weak.length || flags.length || before.flags.length;
  const effects: StateEffect<unknown>[] = [
    // The scan's doubt gives way to the places of the likeliest repairs.
    setOverlay.of({ frame: [], running: undefined, heat: inReply(reply.heat) }),
    ...(changesReview ? [setReview.of({ proposals: joined(waiting, offered), weak, flags, runs })] : []),
    ...mapAllIntact(unchanged, typed).flatMap((gap) => (gap.isMarker ? [] : removeMask.of(gap))),
    setNotice.of({ text: sentences.filter(Boolean).join(" ") }),
  ];
  // A job without gaps may find a place that is out of sight. It is not shown to a user who is typing elsewhere.
  const first = !record.gaps.length && typed.empty ? added[0] : undefined;
  return { effects, unseen: first && chosenOf(first).from };
}
