// The page's calls to the server.
import { EventSourceParserStream } from "eventsource-parser/stream";

// With this header a refusal comes back as a 200 that has it too, which the console does not log.
const PAGE_HEADER = "Lacuna-Page";
const UNREACHABLE = "The Lacuna server cannot be reached; start it again, and your text will still be here.";

const unreachable = () => Promise.reject(new Error(UNREACHABLE));

export async function post(path, body, signal) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json", [PAGE_HEADER]: "1" },
    body: JSON.stringify(body),
    signal,
  };
  const response = await fetch(path, options).catch(unreachable);
  if (!response.ok || response.headers.has(PAGE_HEADER)) throw new Error((await response.json()).error);
  return response;
}

export const ask = async (route, body, signal) => (await post(`/page/${route}`, body, signal)).json();

export async function modelStatus() {
  try {
    return await (await fetch("/page/status")).json();
  } catch {
    return { status: "failed", message: UNREACHABLE };
  }
}

// Resolves to the reply. Aborting the signal closes the connection, which stops the run.
export async function streamJob(job, request, signal, onFrame) {
  const response = await post(`/api/v1/${job}`, { ...request, stream: true }, signal);
  const events = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (;;) {
    const { value, done } = await events.read().catch(unreachable);
    if (done || signal.aborted) return unreachable();
    const data = JSON.parse(value.data);
    if (value.event === "result") return data;
    if (value.event === "error") throw new Error(data.error);
    onFrame(data);
  }
}
