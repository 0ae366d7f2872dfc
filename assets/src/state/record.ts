// The record of one run: its request, its frames and its reply. Spans are in the request's text.
import type { Job, Piece, Schemas } from "../api/types";
import type { Gap } from "./gaps";
import { offsetsIn } from "./offsets";
import { type GapState, isSampled, remasked, textOf, withPins } from "./pieces";
import type { Settings } from "./settings";
import { type Span, inOrder, keyOf, sameAs } from "./spans";

// A template is text to keep, with null for each token to sample. A context gap is only there to be read.
// To the server all kept text is certain, so `kept` has those tokens as they were drawn, and `ceiling` is the score
// that the gap had then, which drawing its rest again cannot raise.
export type RequestGap = Gap & {
  template?: (string | null)[];
  isContext?: boolean;
  pins?: Piece[];
  kept?: Piece[];
  ceiling?: number;
};
// What the user asked for. It is plain data, and is stored with the edits that came of it. With `isOfGap`, it refines
// a fill, whose gap is its selection. `shape` is that of a gap which is neither a mask nor a marker.
export type Run = { id: string; job: string; settings: Settings; selection?: Span; isOfGap?: boolean; shape?: string };
export type HeatSpot = Span & { value: number };
export type Frame = Omit<Schemas["Frame"], "gaps" | "heat"> & { seconds: number; gaps: GapState[]; heat: HeatSpot[] };

type GapBody = Schemas["GapBody"];

// A docstring's summary is written before its sections are laid out. They go where the summary's closing text was.
function withLaterSections(kept: (string | null)[], pieces: Piece[], last: Piece[]) {
  const isLayout = (piece: Piece) => !isSampled(piece) && Boolean(piece.text.trim());
  const [own, all] = [pieces.filter(isLayout), last.filter(isLayout)];
  if (!own.length || all.length <= own.length) return kept;
  const later = last.slice(last.indexOf(all[own.length - 1]!));
  return [...kept.slice(0, pieces.findLastIndex(isLayout)), ...later.map(remasked)];
}

export class RunRecord {
  readonly offsets = offsetsIn(this.text);
  readonly frames: Frame[] = [];
  reply?: Schemas["Reply"];

  constructor(
    readonly job: Job,
    readonly text: string,
    readonly settings: Settings,
    readonly gaps: RequestGap[] = [],
    readonly selection?: Span,
    // All the document's masks, whether this run fills them or not.
    readonly masks: Span[] = [],
  ) {}

  isContext(span: Span) {
    return Boolean(this.gaps.find(sameAs(span))?.isContext);
  }

  // Holds only the fields that the job takes.
  get request() {
    const { toRange } = this.offsets;
    // Words are for the one gap that is written, and not for those that are only read.
    const { words } = this.settings;
    const hasOneGap = this.gaps.filter((gap) => !gap.isContext).length === 1 && this.gaps.length > 1;
    const gaps: GapBody[] = this.gaps.map((gap) => ({
      ...toRange(gap),
      shape: gap.shape,
      pieces: gap.template,
      words: hasOneGap && !gap.isContext ? words : undefined,
    }));
    const selection = this.selection && toRange(this.selection);
    // With no gaps given the server looks for markers, and so explains a malformed one.
    const own = { text: this.text, gaps: gaps.length ? gaps : undefined, selection };
    // To a job that takes one instruction, those so far are one hint.
    const { earlier, instruction } = this.settings;
    const hint =
      earlier?.length && !this.job.fields.includes("earlier") ? [...earlier, instruction].join("; ") : instruction;
    const all = { ...this.settings, ...own, instruction: hint, words: hasOneGap ? undefined : words };
    return Object.fromEntries(Object.entries(all).filter(([field]) => this.job.fields.includes(field)));
  }

  // A frame that only tells of progress is not kept after another that shows no text, since nothing would move.
  add({ seconds = 0, gaps, heat, ...rest }: Schemas["Frame"]) {
    const { toSpan } = this.offsets;
    const frame: Frame = { ...rest, seconds, gaps: gaps.map(toSpan), heat: heat?.map(toSpan) ?? [] };
    if (frame.gaps.length || frame.heat.length || this.frames.at(-1)?.gaps.length !== 0) this.frames.push(frame);
    return frame;
  }

  // A frame holds only the gaps being worked on; those finished earlier keep their last state.
  gapsAt(index = this.frames.length - 1) {
    const shown = this.frames.slice(0, index + 1).filter((frame, at) => frame.phase === "done" || at === index);
    const gaps = new Map(shown.flatMap((frame) => frame.gaps).map((gap) => [keyOf(gap), gap]));
    return inOrder([...gaps.values()]);
  }

  // What the scan had doubted by then.
  heatAt(index: number) {
    return this.frames.slice(0, index + 1).flatMap(({ heat }) => heat);
  }

  // The reply's edits, which a guard or the checks may have chosen after the last frame, or else its best suggestion.
  get chosen(): GapState[] {
    const { edits = [], suggestions } = this.reply ?? {};
    const offers: Schemas["Suggestion"][] = edits.length ? edits : (suggestions?.slice(0, 1) ?? []);
    return offers.map(this.offsets.toSpan).map(({ from, to, text }) => {
      const last = this.piecesAt({ from, to });
      return { from, to, pieces: last && textOf(last) === text ? last : [{ text, state: "settled", p: 1 }] };
    });
  }

  piecesAt(span: Span, index?: number) {
    return this.gapsAt(index).find(sameAs(span))?.pieces;
  }

  // What has stood at a span: the request's text, or one that the reply offered.
  textsAt(span: Span) {
    const { edits = [], suggestions } = this.reply ?? {};
    const offers: (Schemas["Suggestion"] & Pick<Schemas["Edit"], "alternatives">)[] = [
      ...edits,
      ...(suggestions ?? []),
    ];
    const here = offers.map(this.offsets.toSpan).filter(sameAs(span));
    const offered = here.flatMap((offer) => [offer, ...(offer.alternatives ?? [])]);
    return [this.text.slice(span.from, span.to), ...offered.map(({ text }) => text)];
  }

  // The gaps of a request that goes on from a frame: what was settled then is kept.
  gapsFrom(index: number): RequestGap[] {
    const started = this.gapsAt(index).map(({ from, to, pieces }) => {
      const before = this.gaps.find(sameAs({ from, to }));
      const drawn = withPins(pieces, before?.kept ?? before?.pins ?? []);
      const kept = drawn.filter((piece) => piece.state === "settled" && isSampled(piece));
      const edit = this.reply?.edits.map(this.offsets.toSpan).find(sameAs({ from, to }));
      const mean = kept.length ? kept.reduce((sum, { p }) => sum + p, 0) / kept.length : 1;
      const ceiling = Math.min(edit?.score ?? mean, before?.ceiling ?? 1);
      const template = this.template({ from, to, pieces }, index);
      return { from, to, template, kept, ceiling, pins: before?.pins, isContext: before?.isContext };
    });
    return inOrder([...started, ...this.gaps.filter((gap) => !started.some(sameAs(gap)))]);
  }

  private template(gap: GapState, index: number) {
    const kept = gap.pieces.map((piece) => (piece.state === "settled" ? piece.text : null));
    if (this.job.name === "docstrings") return withLaterSections(kept, gap.pieces, this.piecesAt(gap) ?? []);
    const next = this.frames.findIndex((frame, at) => at > index && frame.phase === "context");
    const atBlockEnd = next < 0 ? undefined : this.piecesAt(gap, next - 1);
    const last = this.piecesAt(gap);
    if (!atBlockEnd || !last) return kept;
    // The gap's later blocks are not in the frame, so they take the lengths that they had.
    const parting = atBlockEnd.findIndex((piece, at) => piece.text !== last[at]?.text);
    const shared = parting < 0 ? atBlockEnd.length : parting;
    // What followed was no later block if it began the gap anew, as the guide does after the denoiser's draft.
    if (atBlockEnd.slice(shared).some(isSampled)) return kept;
    return [...kept.slice(0, kept.length - (atBlockEnd.length - shared)), ...last.slice(shared).map(remasked)];
  }
}
