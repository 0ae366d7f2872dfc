// The page's calls to the server.
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Report, Trials } from "../sandbox/protocol";
import { UNREACHABLE } from "../state/wording";
import type {
  EditedFile,
  FileForm,
  FoundChecks,
  Schemas,
  ServerStatus,
  SourceFile,
  StreamJob,
  WordDiff,
} from "./types";

// With this header a refusal comes back as a 200 that has it too, which the console does not log.
const PAGE_HEADER = "Lacuna-Page";

// Sent with every request.
export const pageHeaders: Record<string, string> = {};

const unreachable = () => Promise.reject(new Error(UNREACHABLE));
const refusal = ({ error }: Schemas["Error"]) => new Error(error);

async function post(path: string, body: object, signal?: AbortSignal) {
  const headers = { ...pageHeaders, "Content-Type": "application/json", [PAGE_HEADER]: "1" };
  const options = { method: "POST", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, options).catch(unreachable);
  if (!response.ok || response.headers.has(PAGE_HEADER)) throw refusal(await response.json());
  return response;
}

export const call = async <Result>(route: string, body: object, signal?: AbortSignal): Promise<Result> =>
  (await post(`/page/${route}`, body, signal)).json();

export const detectLanguage = (text: string, name?: string) => call<string>("language", { text, name });
export const decodeFile = ({ name, content, encoding }: SourceFile) =>
  call<{ text: string; warning: string | null; form: FileForm }>("open", { name, content, encoding });
export const encodeFile = async (file: EditedFile) => (await post("/page/save", file)).blob();
export const unifiedDiff = (file: EditedFile) => call<string>("diff", file);
export const wordDiffs = (pairs: string[][], signal: AbortSignal) => call<WordDiff[]>("words", { pairs }, signal);

export const readAhead = (request: object, signal: AbortSignal) => call<null>("read", request, signal);

export const loadModel = (model: string) => call<null>("load", { model });
export const modelStatus = (): Promise<ServerStatus> =>
  fetch("/page/status", { headers: pageHeaders })
    .then((response) => (response.ok ? response.json() : unreachable()))
    .catch(() => ({ status: "failed", model: "", message: UNREACHABLE }));

export const findChecks = (document: object, signal?: AbortSignal) => call<FoundChecks>("checks", document, signal);
export const pythonFile = async (name: string) => (await post(`/page/python/${name}`, {})).arrayBuffer();

type OnFrame = Parameters<StreamJob>[3];
type RunTrials = (trials: Trials) => Promise<Report[]>;

export const streamJob: StreamJob = (job, request, signal, onFrame) =>
  stream(`/api/v1/${job}`, request, signal, onFrame);

// The server sends versions of the code among the frames, and waits to hear how they fare.
export const streamChecked = (job: string, request: object, signal: AbortSignal, onFrame: OnFrame, run: RunTrials) =>
  stream(`/page/checked/${job}`, request, signal, onFrame, run);

// Aborting the signal closes the connection, which stops the run.
async function stream(path: string, request: object, signal: AbortSignal, onFrame: OnFrame, run?: RunTrials) {
  const { body } = await post(path, { ...request, stream: true }, signal);
  if (!body) return unreachable();
  const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (;;) {
    const { value, done } = await events.read().catch(unreachable);
    if (done || signal.aborted) return unreachable();
    const data = JSON.parse(value.data);
    if (value.event === "result") return data as Schemas["Reply"];
    if (value.event === "error") throw refusal(data);
    if (value.event === "trials") await call("reports", { id: data.id, reports: await run?.(data) }, signal);
    else onFrame(data);
  }
}
