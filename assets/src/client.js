// The page's calls to the server.
import { EventSourceParserStream } from "eventsource-parser/stream";

const UNREACHABLE = "The Lacuna server cannot be reached; start it again, and your text will still be here.";

// The body of /api/v1/health, whose 503 would put an error in the console at every poll.
export async function modelStatus() {
  try {
    return await (await fetch("/page/status")).json();
  } catch {
    return { status: "failed", message: UNREACHABLE };
  }
}

// Resolves to the reply. Aborting the signal closes the connection, which stops the run.
export async function streamFill(request, signal, onFrame) {
  const unreachable = () => Promise.reject(new Error(UNREACHABLE));
  const response = await fetch("/api/v1/fill", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...request, stream: true }),
    signal,
  }).catch(unreachable);
  if (!response.ok) throw new Error((await response.json()).error);
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (;;) {
    const { value, done } = await events.read().catch(unreachable);
    if (done || signal.aborted) return unreachable();
    const data = JSON.parse(value.data);
    if (value.event === "result") return data;
    if (value.event === "error") throw new Error(data.error);
    onFrame(data);
  }
}
