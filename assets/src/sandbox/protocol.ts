// What a runner is given and what it gives, as in editor/verify/examples.py.
export type Trial = { program: string; extra: string; most_steps: number | null; seconds: number; folders?: string[] };
export type State = "passed" | "failed" | "skipped" | "not run";
export interface Check {
  label: string;
  state: State;
  said: string;
  output: string;
  line: number | null;
  lines: number[];
  raised_at: number[];
  is_setup: boolean;
}
export interface Report {
  checks?: Check[];
  steps?: number;
  seconds?: number;
  ran_out?: boolean;
  obstacle?: string;
}
export type Trials = { id: string; language: string; spare_seconds: number; trials: Trial[] };

// To a worker: Python's files or nothing, with the trial to prepare for, and then trials. It answers each with a report, as JSON.
export type Files = Record<string, ArrayBuffer>;
export type ToWorker = { files: Files | null; first: Trial } | { trial: Trial };
// To the frame: a new worker's source, or a message for the worker.
export type ToFrame = { source: string } | ToWorker;
