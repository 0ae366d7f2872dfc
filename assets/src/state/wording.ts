// How numbers, phases and errors read in messages.
import type { Piece, Schemas } from "../api/types";

export const UNREACHABLE = "The Lacuna server cannot be reached; start it again, and your text will still be here.";

const PHASES: Record<string, string> = {
  context: "Reading the context",
  lengths: "Trying lengths",
  denoise: "Denoising",
  draft: "The guide drafts",
  rank: "The guide ranks the finalists",
  scan: "Scoring the text",
  compare: "Comparing versions",
  verify: "Running the checks",
  done: "Done",
};

const ORIGINS: Record<string, string> = {
  denoiser: "Written by the denoiser",
  guide: "Proposed by the guide",
  both: "Both models wrote this",
  // In edits that earlier releases stored.
  revised: "Drafted by the guide, changed by the denoiser, chosen by the guide",
};

// The control that each field of a request comes from.
const CONTROLS: Record<string, string> = {
  text: "The text",
  gaps: "A gap",
  selection: "The selection",
  instruction: "The instruction",
  draft: "The draft",
  filename: "The file's name",
  words: "Words to include, under Job options,",
  notes: "Story notes, under Job options,",
  traceback: "Traceback, under Job options,",
  checks: "More checks, under Checks,",
  dictionary: "Your dictionary, under Job options,",
  steps: "Steps, under Settings,",
  temperature: "Temperature, under Settings,",
  seed: "Seed, under Settings,",
  strength: "Rewrite strength, under Settings,",
};

// The server words its advice for the command too.
const ADVICE: [RegExp, string][] = [
  [/name its encoding with --encoding/, "choose its encoding"],
  [/or leave it out\.(?<=traceback.*)/, "or clear Traceback under Job options."],
  [/\bsay what( is wrong)?(?=\.)/, "$& under Job options"],
  [/leave the selection out/, "click in the text to work on all of it"],
  [/name its language/, "choose its language in the Language menu"],
  [/use a --guide that can, or a model such as --model \S+?\.(?= |$)/, "choose a guide under Models."],
  [/; ([^;]*--[a-z]{3}[^;]*?)\.(?= [A-Z]|$)/g, "; when you start Lacuna from the terminal, $1."],
];

export function inPageTerms(message: string) {
  const field = /'(\w+)(?:\.\w+)*' is not valid/;
  const named = message.replace(field, (_, name: string) => `${CONTROLS[name] ?? "A setting"} is not valid`);
  return ADVICE.reduce((text, [pattern, advice]) => text.replace(pattern, advice), named);
}

export const originName = (origin?: string | null) => ORIGINS[origin ?? ""];

// Who proposed the tokens of these edits, where they say.
export function authorship(edits: { origin?: string | null; proposed?: Schemas["Proposed"] | null }[]) {
  const counts = edits.flatMap(({ proposed }) => proposed ?? []);
  if (!counts.length) return edits.length === 1 ? originName(edits[0]?.origin) : undefined;
  const total = (model: "denoiser" | "guide") => counts.reduce((sum, count) => sum + count[model], 0);
  const [denoiser, guide] = [total("denoiser"), total("guide")];
  if (!denoiser && !guide) return "No model wrote a token of this";
  return `The denoiser proposed ${counted(denoiser, "token")}${guide ? `, and the guide ${guide}` : ""}`;
}

export const authorOf = ({ by, p, state, isPinned }: Piece) =>
  isPinned
    ? "Pinned by you"
    : state !== "settled" && !p
      ? "Not guessed yet"
      : by
        ? "From the guide"
        : "From the denoiser";
export const shortName = (model: string) => model.split("/").at(-1) || model;
export const phaseName = (phase: string) => PHASES[phase] ?? "Working";
export const stepTitle = (step: number, phase: string) => `Step ${step}: ${phaseName(phase).toLowerCase()}`;
export const counted = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const probability = (p: number) => (p < 0.01 ? "<1%" : percent(p));
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
