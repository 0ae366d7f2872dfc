// From the Gradio controls under the editor, and a document's own options, to the fields of a request.
import type { JobBody } from "../api/types";
import type { Details } from "./details";

export type Controls = Pick<JobBody, "steps" | "seed" | "strength"> & {
  temperature?: string | null;
  style?: JobBody["style"] | "";
};
export type Settings = Omit<JobBody, "text" | "gaps" | "selection" | "seed" | "temperature"> & {
  seed: number;
  temperature?: number | string;
};

export function settingsFrom(controls: Controls, told: Partial<Details> = {}): Settings {
  const { steps, seed, temperature, style, strength } = controls;
  const { instruction, notes, words, traceback, context } = told;
  const typed = temperature?.trim() || undefined;
  return {
    steps,
    seed: seed ?? 0,
    // What is not a number goes as it is, for the server to explain.
    temperature: Number.isFinite(Number(typed)) ? Number(typed) : typed,
    words: words?.trim() ? words.split(",").flatMap((word) => word.trim().replace(/\s+/g, " ") || []) : undefined,
    instruction: instruction?.trim() || undefined,
    notes: notes?.trim() || undefined,
    traceback: traceback?.trim() ? traceback : undefined,
    context: context?.length ? context : undefined,
    style: style || undefined,
    strength,
  };
}
