// From the settings, and a document's own options, to the fields of a request.
import type { JobBody } from "../api/types";
import type { Details } from "./details";
import type { Chosen } from "./preferences";

type Numeric = "temperature" | "steps" | "strength";
export type Settings = Omit<JobBody, "text" | "gaps" | "selection" | "seed" | Numeric> &
  Partial<Record<Numeric, number | string>> & { seed: number };

// What is not a number goes as it is, for the server to explain.
function numberIn(field?: string) {
  const typed = field?.trim() || undefined;
  return Number.isFinite(Number(typed)) ? Number(typed) : typed;
}

// Fix bugs has a field of its own. An instruction that was meant for a rewrite would have it change correct code.
export function settingsFrom(chosen: Chosen, told: Partial<Details> = {}, job?: string): Settings {
  const { notes, words, traceback, context, ignore } = told;
  return {
    steps: numberIn(chosen.steps),
    seed: Number(chosen.seed) || 0,
    temperature: numberIn(chosen.temperature),
    words: words?.trim() ? words.split(",").flatMap((word) => word.trim().replace(/\s+/g, " ") || []) : undefined,
    instruction: (job === "fix" ? told.complaint : told.instruction)?.trim() || undefined,
    notes: notes?.trim() || undefined,
    traceback: traceback?.trim() ? traceback : undefined,
    context: context?.length ? context : undefined,
    ignore,
    style: (chosen.style as JobBody["style"]) || undefined,
    strength: numberIn(chosen.strength),
  };
}
