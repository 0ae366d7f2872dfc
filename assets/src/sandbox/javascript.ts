// Runs a script that editor/verify/javascript.py wrote: in the page's worker, or in Node for the command.
import type { Report, Trial } from "./protocol";

const MOST_OUTPUT = 100_000;
const LONGEST_MESSAGE = 300;
const STEPS_BETWEEN_CLOCKS = 256;

class Failed extends Error {}

function isSame(one: unknown, other: unknown): boolean {
  if (typeof one !== "object" || typeof other !== "object" || !one || !other)
    return one === other || Object.is(one, other);
  const entries = (value: object) => Object.entries(value instanceof Map || value instanceof Set ? [...value] : value);
  const [own, theirs] = [entries(one), new Map(entries(other))];
  const isAlike = one.constructor === other.constructor && (!(one instanceof Date) || +one === +other);
  return isAlike && own.length === theirs.size && own.every(([key, value]) => isSame(value, theirs.get(key)));
}

const shown = (value: unknown) =>
  typeof value === "object" || typeof value === "string" ? JSON.stringify(value) : String(value);

function expect(holds: unknown, message = "is not true") {
  if (!holds) throw new Failed(message);
}

function same(got: unknown, wanted: unknown) {
  if (!isSame(got, wanted)) throw new Failed(`gives ${shown(got)}, not ${shown(wanted)}`);
}

function throws(run: () => unknown) {
  try {
    run();
  } catch {
    return;
  }
  expect(false, "throws nothing");
}

const differs = (got: unknown, other: unknown) => expect(!isSame(got, other), `gives ${shown(got)}`);
const ok = (holds: unknown) => expect(holds);
const assert = Object.assign(ok, {
  ok,
  throws,
  equal: same,
  strictEqual: same,
  deepEqual: same,
  deepStrictEqual: same,
});
Object.assign(assert, { strict: assert, notEqual: differs, notStrictEqual: differs, notDeepStrictEqual: differs });

// `load` is the `require` for anything but `assert`.
export function runJavaScript({ program, most_steps, seconds }: Trial, load: (name: string) => unknown): Report {
  const report = { passed: [] as boolean[], lines: [] as number[][], failure: "", steps: 0, ran_out: false };
  const missing: string[] = [];
  const deadline = Date.now() + 1000 * seconds;
  let [steps, printed, lines] = [0, 0, new Set<number>()];

  function at(line: number) {
    lines.add(line);
    report.ran_out ||= ++steps > most_steps || (steps % STEPS_BETWEEN_CLOCKS === 0 && Date.now() > deadline);
    expect(!report.ran_out, "does not finish");
  }

  function attempt(label: string, run: () => unknown) {
    try {
      const result = run();
      if (result instanceof Promise) result.catch(() => {});
      expect(!(result instanceof Promise), "is asynchronous, which a check cannot be");
      expect(result !== false, "gives false");
      return !report.ran_out;
    } catch (error) {
      const problem = error instanceof Failed ? error.message : `throws ${String(error)}`;
      report.failure ||= `${label} ${problem}`.slice(0, LONGEST_MESSAGE).toWellFormed();
      return false;
    }
  }

  function check(label: string, run: () => unknown) {
    [steps, printed, lines] = [0, 0, new Set()];
    report.passed.push(!report.ran_out && attempt(label, run));
    report.lines.push([...lines]);
    if (!report.ran_out) report.steps = Math.max(report.steps, steps);
  }

  function require(name: string) {
    try {
      return /^(node:)?assert(\/strict)?$/.test(name) ? assert : load(name);
    } catch (error) {
      missing.push(name);
      throw error;
    }
  }

  const print = () => expect(++printed <= MOST_OUTPUT, "prints without end");
  const console = new Proxy({}, { get: (_, name) => (name === "assert" ? ok : print) });
  const module = { exports: {} };
  const given = { __at: at, __check: check, __same: same, assert, console, require, module, exports: module.exports };
  // In a function of its own, so that it may declare these names itself.
  const run = () => new Function(...Object.keys(given), `(() => {${program}\n})()`)(...Object.values(given));
  const hasEnded = attempt("the code", run);
  return { ...report, passed: hasEnded || report.ran_out ? report.passed : [...report.passed, false], missing };
}
