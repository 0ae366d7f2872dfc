// From the Gradio controls under the editor to the fields of a request.
import type { JobBody } from "../api/types";

export type Controls = Pick<JobBody, "steps" | "seed" | "traceback" | "notes" | "strength"> & {
  temperature?: string | null;
  words?: string | null;
  style?: JobBody["style"] | "";
  encoding?: string | null;
};
export type Settings = Omit<JobBody, "text" | "gaps" | "selection" | "seed" | "temperature"> & {
  seed: number;
  temperature?: number | string;
};

export function settingsFrom(controls: Controls): Settings {
  const { steps, seed, temperature, words, notes, traceback, style, strength } = controls;
  const typed = temperature?.trim() || undefined;
  return {
    steps,
    seed: seed ?? 0,
    // What is not a number goes as it is, for the server to explain.
    temperature: Number.isFinite(Number(typed)) ? Number(typed) : typed,
    words: words?.split(",").flatMap((word) => word.trim() || []),
    notes: notes?.trim() || undefined,
    traceback,
    style: style || undefined,
    strength,
  };
}
