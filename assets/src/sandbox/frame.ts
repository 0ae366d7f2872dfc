// The script of the sandboxed frame. It only holds a worker, which can be ended however busy it is.
import type { ToFrame } from "./protocol";

let worker: Worker | undefined;

addEventListener("message", ({ data, source }: MessageEvent<ToFrame>) => {
  if (source !== parent) return;
  if (!("source" in data)) return worker?.postMessage(data);
  worker?.terminate();
  // A frame without an origin cannot start a module from a blob.
  worker = new Worker(`data:text/javascript,${encodeURIComponent(data.source)}`, { type: "module" });
  worker.onmessage = (event) => parent.postMessage(event.data, "*");
  worker.onerror = (event) => event.preventDefault();
});
