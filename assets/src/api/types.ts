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
export type SourceFile = {
  name?: string;
  content: string;
  encoding?: string;
  form?: FileForm;
  as_utf8?: boolean;
  breaks?: number[];
};
// `line_ends` has each kind that the file holds, the usual one first. Of a notebook it has those of its cells, and
// `unshown` says which of them are not in the text, if any.
export type FileForm = { encoding: string; has_mark: boolean; line_ends: string[]; unshown?: string };
export type EditedFile = Pick<SourceFile, "content" | "encoding" | "as_utf8"> & {
  name: string;
  text: string;
  kept_breaks: number[][];
};
export type FoundChecks = { is_code: boolean; count: number; loose: string[]; problem: string | null };
export type WordDiff = ["equal" | "delete" | "insert", string][];

// What the server offers. It may be started again with other models while a page is open.
export type Offers = {
  models: Model[];
  guides: string[];
  seed: number;
  // The name that the server was started with, which may be "none". It is empty if there was none.
  writer: { name: string; keeps_guide: boolean };
};
// Of the served model that this page asks for. `destination` is another machine, to which text goes.
export type WriterStatus = { may_name: boolean; model: string | null; destination: string | null; problem?: string };
// `start` is new at each start of the server. An answer that did not come from it has neither that nor offers.
export type ServerStatus = Schemas["Status"] & { offers?: Offers; start?: string; writer?: WriterStatus };
export type Defaults = { qualities: [string, number][]; steps: number; temperature: number; strength: number };
// What the Gradio page gives to `mount`.
export type Props = { offers: Offers; defaults: Defaults; jobs: Job[]; languages: Language[]; kinds: Kind[] };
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
