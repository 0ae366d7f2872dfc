// What the page and the server exchange. `npm run types` generates the schemas from the OpenAPI document.
import type { components } from "../../generated/openapi";

export type Schemas = components["schemas"];
export type Piece = Schemas["Piece"] & { isPinned?: boolean };
export type Kind = Schemas["Flag"]["kind"];
export type JobBody = Schemas["FillBody"] &
  Schemas["FixBody"] &
  Schemas["DocstringsBody"] &
  Schemas["RewriteBody"] &
  Schemas["ProofreadBody"];

export type StreamJob = (
  job: string,
  request: object,
  signal: AbortSignal,
  onFrame: (frame: Schemas["Frame"]) => void,
) => Promise<Schemas["Reply"]>;

// The private /page routes. `content` is Base64.
export type SourceFile = { name?: string; content: string; encoding?: string; form?: FileForm; as_utf8?: boolean };
// `line_ends` has each kind that the file holds, the usual one first.
export type FileForm = { encoding: string; has_mark: boolean; line_ends: string[] };
export type EditedFile = SourceFile & { name: string; text: string };
export type FoundChecks = { is_code: boolean; count: number; loose: string[]; problem: string | null };
export type WordDiff = ["equal" | "delete" | "insert", string][];

// What the Gradio page gives to `mount`.
export type Props = {
  models: Model[];
  guides: string[];
  seed: number;
  jobs: Job[];
  languages: Language[];
  kinds: Kind[];
};
export type Model = Pick<Schemas["Status"], "follows_instructions" | "run_with_real_weights"> & { name: string };
export type Language = { name: string; label: string; extension: string; is_prose: boolean };
export interface Job {
  name: string;
  label: string;
  title: string;
  shortcut: string | null;
  fields: string[];
  is_random: boolean;
  is_checked: boolean;
  suits: "code" | "prose" | null;
}
