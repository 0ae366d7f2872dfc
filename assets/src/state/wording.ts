// How numbers, phases and errors read in messages.
import type { Piece } from "../api/types";

const PHASES: Record<string, string> = {
  context: "Reading the context",
  lengths: "Trying lengths",
  denoise: "Denoising",
  check: "Masking doubtful tokens again",
  draft: "The guide drafts",
  rank: "The guide ranks the finalists",
  scan: "Scoring the text",
  compare: "Comparing versions",
  verify: "Running the checks",
  done: "Done",
};

const ORIGINS: Record<string, string> = {
  denoiser: "Written by the denoiser, chosen by the guide",
  guide: "Drafted by the guide",
  both: "Both models wrote this",
  revised: "Drafted by the guide, changed by the denoiser, chosen by the guide",
};

export const originName = (origin?: string | null) => ORIGINS[origin ?? ""] ?? "Written by the denoiser";
export const authorOf = ({ by, was }: Piece) =>
  by ? "From the guide" : `From the denoiser${was == null ? "" : `, in place of the guide's “${was.trim()}”`}`;
export const phaseName = (phase: string) => PHASES[phase] ?? "Working";
export const stepTitle = (step: number, phase: string) => `Step ${step}: ${phaseName(phase).toLowerCase()}`;
export const counted = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
