// The page's calls to the server.
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { EditedFile, Schemas, SourceFile, StreamJob, WordDiff } from "./types";

// With this header a refusal comes back as a 200 that has it too, which the console does not log.
const PAGE_HEADER = "Lacuna-Page";
const UNREACHABLE = "The Lacuna server cannot be reached; start it again, and your text will still be here.";

const unreachable = () => Promise.reject(new Error(UNREACHABLE));
const refusal = ({ error }: Schemas["Error"]) => new Error(error);

async function post(path: string, body: object, signal?: AbortSignal) {
  const headers = { "Content-Type": "application/json", [PAGE_HEADER]: "1" };
  const options = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, options).catch(unreachable);
  if (!response.ok || response.headers.has(PAGE_HEADER)) throw refusal(await response.json());
  return response;
}

const call = async <Result>(route: string, body: object, signal?: AbortSignal): Promise<Result> =>
  (await post(`/page/${route}`, body, signal)).json();

export const detectLanguage = (text: string, name?: string) => call<string>("language", { text, name });
export const decodeFile = (file: SourceFile) => call<{ text: string; warning: string | null }>("open", file);
export const encodeFile = async (file: EditedFile) => (await post("/page/save", file)).blob();
export const unifiedDiff = (file: EditedFile) => call<string>("diff", file);
export const wordDiffs = (pairs: string[][], signal: AbortSignal) => call<WordDiff[]>("words", { pairs }, signal);

export const modelStatus = (): Promise<Schemas["Status"]> =>
  fetch("/page/status")
    .then((response) => response.json())
    .catch(() => ({ status: "failed", model: "", message: UNREACHABLE }));

// Aborting the signal closes the connection, which stops the run.
export const streamJob: StreamJob = async (job, request, signal, onFrame) => {
  const { body } = await post(`/api/v1/${job}`, { ...request, stream: true }, signal);
  if (!body) return unreachable();
  const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (;;) {
    const { value, done } = await events.read().catch(unreachable);
    if (done || signal.aborted) return unreachable();
    if (value.event === "result") return JSON.parse(value.data);
    if (value.event === "error") throw refusal(JSON.parse(value.data));
    onFrame(JSON.parse(value.data));
  }
};
