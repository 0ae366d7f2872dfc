// Runs trials, inside the sandboxed frame. It has no network, so Python's files come to it in a message.
import { assert } from "./browser-assert";
import { runJavaScript } from "./javascript";
import type { Files, ToWorker, Trial } from "./protocol";

interface Pyodide {
  FS: { writeFile(path: string, content: Uint8Array): void };
  runPython(code: string): Record<"prepare" | "answer", (request: string) => string>;
}

const answer: (report: string) => void = self.postMessage.bind(self);

function noPackage(name: string) {
  throw new Error(`Cannot find ${name}`);
}

async function python(files: Files, first: Trial) {
  const text = (name: string) => new TextDecoder().decode(files[name]);
  const imported = (name: string) => import(URL.createObjectURL(new Blob([text(name)], { type: "text/javascript" })));
  const ownFetch = self.fetch;
  self.fetch = async (url) =>
    new Response(files[String(url).split("/").at(-1) ?? ""], { headers: { "Content-Type": "application/wasm" } });
  const pyodide: Pyodide = await (
    await imported("pyodide.mjs")
  ).loadPyodide({
    indexURL: "https://pyodide.invalid/",
    createPyodideModule: (await imported("pyodide.asm.mjs")).default,
    lockFileContents: text("pyodide-lock.json"),
    stdout: () => {},
    stderr: () => {},
  });
  self.fetch = ownFetch;
  pyodide.FS.writeFile("/runner.zip", new Uint8Array(files["runner.zip"]!));
  const runner = pyodide.runPython(`import sys\nsys.path.append("/runner.zip")\nimport python_runner\npython_runner`);
  runner.prepare(JSON.stringify(first));
  return async (trial: Trial) => runner.answer(JSON.stringify(trial));
}

let uncaught = (_: unknown) => {};
const host = { assert, load: noPackage, onUncaught: (note: typeof uncaught) => void (uncaught = note) };
let run = async (trial: Trial) => JSON.stringify(await runJavaScript(trial, host));

self.addEventListener("unhandledrejection", (event) => (event.preventDefault(), uncaught(event.reason)));
self.addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if ("trial" in data) return answer(await run(data.trial));
    if (data.files) run = await python(data.files, data.first);
    answer("{}");
  } catch (error) {
    answer(JSON.stringify({ obstacle: String(error).slice(0, 200) }));
  }
});
