// A further instruction changes a draft that is on show. After one that is not, it joins the first instruction.
import type { EditorState } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { type Proposal, chosenOf } from "./proposals";
import type { Run, RunRecord } from "./record";
import { type Span, inOrder } from "./spans";

type Change = Span & { text: string };

function withChanges(text: string, { from, to }: Span, changes: Change[]) {
  const ordered = inOrder(changes);
  const kept = (at: number) => text.slice(ordered[at - 1]?.to ?? from, ordered[at]?.from ?? to);
  return ordered.map((change, at) => kept(at) + change.text).join("") + kept(ordered.length);
}

// The scope, or all of the text, as it would read with these edits.
export function draftOf(state: EditorState, proposals: Proposal[], scope: Span = { from: 0, to: state.doc.length }) {
  const edits = proposals.map(chosenOf);
  const spans = [scope, ...edits];
  const selection = { from: Math.min(...spans.map(({ from }) => from)), to: Math.max(...spans.map(({ to }) => to)) };
  return { selection, draft: withChanges(state.sliceDoc(), selection, edits) };
}

export function toldFurther(run: Run, further?: string): Run {
  const instruction = [run.settings.instruction?.replace(/\.$/, ""), further].filter(Boolean).join(". ");
  return further ? { ...run, settings: { ...run.settings, instruction } } : run;
}

// What takes a gap's place is one edit, however much it shares with the text under the gap.
export function asOneEdit(record: RunRecord, reply: Schemas["Reply"]): Schemas["Reply"] {
  const { selection, offsets } = record;
  const joined = <T extends Schemas["Suggestion"]>(changes: T[]): T[] =>
    changes.slice(0, 1).map((first) => ({
      ...first,
      ...offsets.toRange(selection!),
      text: withChanges(record.text, selection!, changes.map(offsets.toSpan)),
    }));
  return { ...reply, edits: joined(reply.edits), flags: reply.flags && joined(reply.flags) };
}
