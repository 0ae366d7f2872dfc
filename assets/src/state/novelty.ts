// Retry must give something new: what has been shown in a place is not offered there again.
import type { Schemas } from "../api/types";
import { type Proposal, type Reply, chosenOf } from "./proposals";
import type { RunRecord } from "./record";
import { type Span, touching } from "./spans";

export type Shown = Span & { text: string };

export const shownBy = (proposals: Proposal[]): Shown[] =>
  proposals.flatMap((proposal) => {
    const { from, to } = chosenOf(proposal);
    const seen = proposal.candidates.slice(0, (proposal.furthest ?? proposal.choice) + 1).map(({ text }) => text);
    return [...(proposal.earlier ?? []), ...seen].map((text) => ({ from, to, text }));
  });

export const textsShownAt = (shown: Shown[], span: Span) => [
  ...new Set(shown.filter(touching(span)).map(({ text }) => text)),
];

// The reply with each edit's best text that is new, and without the edits that have none.
export function withoutRepeats(record: RunRecord, reply: Reply, shown: Shown[]): Reply {
  const fresh = reply.edits.flatMap(({ alternatives = [], ...edit }) => {
    const span = record.offsets.toSpan(edit);
    if (record.isContext(span)) return [];
    const old = [...textsShownAt(shown, span), record.text.slice(span.from, span.to)];
    // The checks passed the first text, and say nothing of the others.
    const offers = [edit, ...(reply.checks && old.includes(edit.text) ? [] : alternatives)];
    const [best, ...others] = offers.filter(({ text }) => !old.includes(text));
    return best
      ? { ...edit, origin: undefined, proposed: undefined, held: undefined, ...best, alternatives: others }
      : [];
  });
  const isNew = (one: Schemas["Suggestion"]) => !textsShownAt(shown, record.offsets.toSpan(one)).includes(one.text);
  const suggestions = reply.suggestions?.filter(isNew);
  // Gaps stand alone. The edits of a rewrite, and those that were checked together, go together.
  const isWhole = !record.gaps.length || reply.checks;
  if (!isWhole || !fresh.length) return { ...reply, edits: fresh, suggestions, checks: undefined };
  const renewed = (edit: Schemas["Edit"]) => fresh.find(({ start, end }) => start === edit.start && end === edit.end);
  return { ...reply, suggestions, edits: reply.edits.map((edit) => renewed(edit) ?? edit) };
}
