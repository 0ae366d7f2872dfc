// What a runner is given and what it gives, as in editor/verify/examples.py.
export type Trial = { program: string; extra: string; most_steps: number; seconds: number };
export interface Report {
  passed?: boolean[];
  lines?: number[][];
  failure?: string;
  steps?: number;
  ran_out?: boolean;
  missing?: string[];
  obstacle?: string;
}
export type Trials = { id: string; language: string; spare_seconds: number; trials: Trial[] };

// To a worker: Python's files or nothing, once, and then trials. It answers each with a report, as JSON.
export type Files = Record<string, ArrayBuffer>;
export type ToWorker = { files: Files | null } | { trial: Trial };
// To the frame: a new worker's source, or a message for the worker.
export type ToFrame = { source: string } | ToWorker;
