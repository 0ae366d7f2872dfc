// How numbers, phases and errors read in messages.
const PHASES: Record<string, string> = {
  context: "Reading the context",
  lengths: "Trying lengths",
  denoise: "Denoising",
  check: "Masking doubtful tokens again",
  scan: "Scoring the text",
  compare: "Comparing versions",
  done: "Done",
};

export const phaseName = (phase: string) => PHASES[phase] ?? "Working";
export const stepTitle = (step: number, phase: string) => `Step ${step}: ${phaseName(phase).toLowerCase()}`;
export const counted = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
