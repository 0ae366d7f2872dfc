// The command's runner for JavaScript: a trial in and a report out, a line each. Its argument is the code's folder.
import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { runJavaScript } from "./javascript";

const load = createRequire(join(process.argv[2] ?? process.cwd(), "document.js"));

function answer(line: string) {
  const bytes = Buffer.from(`${line}\n`);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent);
}

// What the code prints, or leaves to fail later, must not be taken for a report.
Object.defineProperty(process, "stdout", { value: process.stderr });
process.on("uncaughtException", () => {});
const trials = createInterface({ input: process.stdin });
trials.on("line", (line) => answer(JSON.stringify(runJavaScript(JSON.parse(line), load))));
trials.on("close", () => process.exit());
answer("");
