// Refining is a conversation: a run keeps every instruction so far, and each request has them all.
import type { EditorState } from "@codemirror/state";
import type { Schemas } from "../api/types";
import { type Candidate, type Proposal, type Reply, chosenOf } from "./proposals";
import type { Run, RunRecord } from "./record";
import { type Span, inOrder, touching, within } from "./spans";

type Change = Span & { text: string };

// The reason that the server gives for the changes that are not themselves in doubt.
const ONLY_ALONG = "part of the same answer";
// And for what the model added, which is no part of the draft.
const UNASKED = "you did not ask for this";
const isOfDraft = ({ kind, reason }: Schemas["Flag"]) => kind === "wording" && reason !== UNASKED;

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

export const instructionsOf = ({ settings: { earlier, instruction } }: Run) =>
  instruction ? [...(earlier ?? []), instruction] : [];

// The run with these instructions, on the original text or on a draft that all but the last have made.
export function told(run: Run, instructions: string[], draft?: string): Run {
  const earlier = instructions.length > 1 ? instructions.slice(0, -1) : undefined;
  return { ...run, settings: { ...run.settings, earlier, instruction: instructions.at(-1), draft } };
}

// Without its draft, a gap has no text to change, so it is filled again, and the instructions are hints.
export const toldAfresh = (run: Run, instructions: string[]) =>
  told(run.isOfGap ? { ...run, job: "fill", isOfGap: undefined } : run, instructions);

export const toldFurther = (run: Run, further?: string) =>
  further ? toldAfresh(run, [...instructionsOf(run), further]) : run;

// A rewrite that is in doubt comes as flags on its wording. It is reviewed as any draft is, but is held.
// Flags on names are about other places, such as a call that no longer suits.
export function withDraftInDoubt({ flags, ...reply }: Schemas["Reply"]): Reply {
  const [wording, others] = [true, false].map((is) => flags?.filter((flag) => isOfDraft(flag) === is));
  const held = (wording ?? []).map(({ kind: _, reason, ...flag }) => ({
    ...flag,
    held: reason === ONLY_ALONG ? "" : reason,
  }));
  return {
    ...reply,
    flags: others?.length ? others : undefined,
    edits: [...reply.edits, ...held].toSorted((a, b) => a.start - b.start),
  };
}

// The server takes a draft as given, so words that were in doubt stay so for as long as a refinement keeps them.
export function withEarlierDoubt(edit: Candidate, earlier: Candidate[]): Candidate {
  const isKept = ({ text }: Candidate) => (text.trim() ? edit.text.includes(text.trim()) : edit.text === text);
  const held = edit.held || earlier.find((one) => one.held && touching(edit)(one) && isKept(one))?.held;
  return held ? { ...edit, held } : edit;
}

// What takes a gap's place is one edit, however much it shares with the text under the gap. A renaming may also have
// edits elsewhere.
export function asOneEdit({ selection, offsets, text }: RunRecord, reply: Reply): Reply {
  const inside = reply.edits.filter((edit) => within(selection!)(offsets.toSpan(edit)));
  const reasons = new Set(inside.flatMap(({ held }) => held ?? []));
  const whole = inside.slice(0, 1).map((first) => ({
    ...first,
    ...offsets.toRange(selection!),
    text: withChanges(text, selection!, inside.map(offsets.toSpan)),
    held: reasons.size ? [...reasons].join(" ").trim() : undefined,
  }));
  return { ...reply, edits: [...whole, ...reply.edits.filter((edit) => !inside.includes(edit))] };
}
