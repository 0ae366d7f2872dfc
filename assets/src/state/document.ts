// The stored form of a document, and the editor's state that it stands for. docs/documents.md describes it.
import { history } from "@codemirror/commands";
import { EditorState, type Extension, type TransactionSpec } from "@codemirror/state";
import type { SourceFile } from "../api/types";
import { clipboardState } from "./clipboard";
import { pointed } from "./current";
import { type Details, NO_DETAILS, details, isInstructionNew, setDetails } from "./details";
import { changesBetween } from "./diff";
import { type Gap, gapState, masks, setMasks } from "./gaps";
import { looks } from "./looks";
import { overlay } from "./overlay";
import type { Proposal } from "./proposals";
import { NO_REVIEW, type Review, joined, review, reviewState, setReview } from "./review";
import { setSourceFile, sourceFile, sourceState } from "./source";
import { notice } from "./status";
import { verdict } from "./verdict";
import { withdrawals } from "./withdrawals";

export const FORMAT = 4;
const TITLE_CHARACTERS = 32;

export type Content = { text: string; masks: Gap[]; review: Review; file: SourceFile | null; details: Details };
// `revision` is new at every save, so that a tab can tell whether another has saved since.
// `includes` has the latest revisions that went into it, so that a save which comes twice counts once.
export type StoredDocument = {
  version: number;
  id: string;
  revision: string;
  includes?: string[];
  savedAt: number;
  content: Content;
};
export type Draft = { version: number; text: string; masks: Gap[]; language: string; file: SourceFile | null };

export const contentWith = (text: string, given: Partial<Details> = {}, file: SourceFile | null = null): Content => ({
  text,
  masks: [],
  review: NO_REVIEW,
  file,
  details: { ...NO_DETAILS, ...given },
});

export function contentOfDraft({ version, text, masks, language, file }: Draft): Content {
  if (version !== 1) throw new Error("it is from a newer Lacuna");
  return { ...contentWith(text, { name: file?.name ?? "", language }, file), masks };
}

// Versions 2 and 3 had fewer details and no declined gaps, and version 2 kept suggestions apart from the edits.
export function upgradedContent<T extends Pick<Content, "review" | "details">>(content: T): T {
  const { weak = [], proposals, ...rest } = content.review as Review & { weak?: Proposal[] };
  const suggestions = weak.map((one) => ({ ...one, isSuggestion: true }));
  const review = { ...NO_REVIEW, ...rest, proposals: joined(suggestions, proposals) };
  return { ...content, review, details: { ...NO_DETAILS, ...content.details } };
}

export const upgraded = (document: StoredDocument): StoredDocument =>
  document.version < FORMAT ? { ...document, version: FORMAT, content: upgradedContent(document.content) } : document;

export const contentOf = (state: EditorState): Content => ({
  text: state.doc.toString(),
  masks: state.field(masks),
  review: state.field(review),
  file: state.field(sourceFile),
  details: state.field(details),
});

export const hasSameContent = (a: EditorState, b: EditorState) =>
  a.doc === b.doc &&
  [masks, review, sourceFile, details].every((field) => a.field<unknown>(field) === b.field<unknown>(field));

export const stateOf = (content: Content, view: Extension = []) =>
  EditorState.create({
    doc: content.text,
    extensions: [
      masks.init(() => content.masks),
      review.init(() => content.review),
      sourceFile.init(() => content.file),
      details.init(() => content.details),
      [history(), gapState, sourceState, overlay, reviewState, clipboardState, withdrawals, verdict, notice],
      [pointed, looks, isInstructionNew, view],
    ],
  });

export const becoming = (state: EditorState, content: Content): TransactionSpec => ({
  changes: changesBetween(state.sliceDoc(), content.text),
  effects: [
    setMasks.of(content.masks),
    setReview.of(content.review),
    setSourceFile.of(content.file),
    setDetails.of(content.details),
  ],
});

export function titleOf(name: string, text: string) {
  const words = [
    ...text
      .slice(0, 400)
      .replace(/(?<=\S)\s*\n\s*\n.*/s, "")
      .replace(/\[\[gap[^\]]*\]\]/g, "…")
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return name || words.slice(0, TITLE_CHARACTERS).join("") + (words.length > TITLE_CHARACTERS ? "…" : "") || "Untitled";
}
