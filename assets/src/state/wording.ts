// How numbers, phases and errors read in messages.
import type { Piece, Schemas } from "../api/types";

export const UNREACHABLE = "The Lacuna server cannot be reached; start it again, and your text will still be here.";

// What the message says is going on, and how the timeline, which tells the models apart, names the step.
const PHASES: Record<string, [activity: string, step: string]> = {
  context: ["Reading your text", "reading the text"],
  lengths: ["Writing", "the denoiser tries lengths"],
  denoise: ["Writing", "the denoiser writes"],
  draft: ["Writing", "the guide writes"],
  served: ["Your model is writing", "your model writes"],
  rank: ["Choosing the best draft", "the guide ranks the drafts"],
  scan: ["Looking for mistakes", "looking for mistakes"],
  compare: ["Weighing the changes", "weighing the changes"],
  verify: ["Running your checks", "running your checks"],
  done: ["Writing", "done"],
};

const AUTHORS = { denoiser: "the denoiser", guide: "the guide", served: "your model" };
type Author = keyof typeof AUTHORS;

const ORIGINS: Record<string, string> = {
  denoiser: "Written by the denoiser",
  guide: "Written by the guide",
  served: "Written by your model",
  both: "More than one model wrote this",
  // In edits that earlier releases stored.
  revised: "Drafted by the guide, changed by the denoiser, chosen by the guide",
};

// The control that each field of a request comes from.
const CONTROLS: Record<string, string> = {
  text: "The text",
  gaps: "A gap",
  selection: "The selection",
  instruction: "The instruction",
  earlier: "The list of instructions",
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
  const total = (author: Author) => counts.reduce((sum, count) => sum + (count[author] ?? 0), 0);
  const [first, ...others] = (Object.keys(AUTHORS) as Author[]).filter(total);
  if (!first) return "No model wrote any of this";
  const rest = others.map((author) => `, and ${AUTHORS[author]} ${total(author)}`).join("");
  return `${AUTHORS[first].replace(/^./, (letter) => letter.toUpperCase())} wrote ${counted(total(first), "token")}${rest}`;
}

export function authorOf({ by, p, state, isPinned }: Piece) {
  if (isPinned) return "Pinned by you";
  return state !== "settled" && !p ? "Not guessed yet" : `From ${AUTHORS[by ?? "denoiser"]}`;
}

export const queueText = (ahead?: number | null) =>
  ahead ? `Waiting: ${counted(ahead, "job")} ${ahead > 1 ? "go" : "goes"} first…` : "Waiting for the models…";
export const shortName = (model: string) => model.split("/").at(-1) || model;
export const activityName = (phase: string) => PHASES[phase]?.[0] ?? "Working";
export const stepTitle = (step: number, phase: string) => `Step ${step}: ${PHASES[phase]?.[1] ?? "working"}`;
export const counted = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const probability = (p: number) => (p < 0.01 ? "<1%" : percent(p));
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
