// Follows a script as it is checked: the lines that each check runs, how it ends, and whose fault a failure is.
import type { Check, State, Trial } from "./protocol";

const LONGEST_LINE = 300;
const LONGEST_OUTPUT = 2000;
const STEPS_BETWEEN_CLOCKS = 256;
// What a page or Node.js gives to code. Any other missing name is the code's own mistake.
const HOST_NAMES = new Set(
  `document window navigator location history localStorage sessionStorage alert prompt confirm customElements
  HTMLElement Element Node DOMParser Image XMLHttpRequest WebSocket requestAnimationFrame getComputedStyle self $
  jQuery process Buffer global setImmediate __dirname __filename Deno Bun vi chai`.split(/\s+/),
);

// Something that the user's own set-up may have, and this place has not.
export class Unavailable extends Error {}
export class Skipped extends Error {}
// Its message says all there is to say.
export class Untrue extends Error {}

export type Place = { label: string; line?: number | null; isSetup?: boolean };

export class Watch {
  readonly checks: Check[] = [];
  ranOut = false;
  mostSteps = 0;
  readonly deadline: number;
  private place: Place = { label: "the code", isSetup: true };
  private steps = 0;
  private lines = new Set<number>();
  private sharedLines = new Set<number>();
  private lastLine = 0;
  private noted: unknown[] = [];
  private lost = "";

  constructor(private trial: Trial) {
    this.deadline = Date.now() + 1000 * trial.seconds;
  }

  at = (line: number) => {
    this.lines.add((this.lastLine = line));
    const isLate = ++this.steps % STEPS_BETWEEN_CLOCKS === 0 && Date.now() > this.deadline;
    this.ranOut ||= isLate || this.steps > (this.trial.most_steps ?? Infinity);
    if (this.ranOut) throw new Untrue("does not finish");
  };

  // A failure that is not thrown at the check, such as that of `console.assert` or of a timer.
  note = (error: unknown) => void this.noted.push(error);

  begin(place: Place) {
    this.place = place;
  }

  // `errors` holds what was thrown, if anything was.
  end(...errors: unknown[]) {
    if (this.checks.at(-1)?.said === "does not finish") return;
    const all = [...this.noted.splice(0), ...errors];
    const [error] = all;
    const excuse = all.map(excuseFor).find(Boolean);
    if (this.ranOut) return this.add("failed", "does not finish");
    if (error instanceof Skipped) this.add("skipped");
    else if (all.length && (excuse || this.lost)) this.add("not run", excuse || this.lost);
    else if (all.length && (isAssertion(error) || !this.place.isSetup || this.lastLine)) this.fail(error);
    else if (all.length) this.add("not run", `${this.place.label} ${accountOf(error)} outside any check`);
    else if (this.place.isSetup) this.sharedLines = new Set([...this.sharedLines, ...this.lines]);
    else this.add("passed");
    this.mostSteps = Math.max(this.mostSteps, this.steps);
    [this.steps, this.lastLine, this.lines] = [0, 0, new Set()];
  }

  // The rest of the script was not run, so any later failure may come of that.
  abandon(error: unknown) {
    this.begin({ label: "the code", isSetup: true });
    this.end(error);
    this.lost = this.checks.at(-1)?.state === "not run" ? this.checks.at(-1)!.said : "";
  }

  private fail(error: unknown) {
    const raisedAt = isAssertion(error) || !this.lastLine ? [] : [this.lastLine];
    this.add("failed", accountOf(error), error instanceof Untrue ? error.message : plain(error), raisedAt);
  }

  private add(state: State, said = "", output = "", raised_at: number[] = []) {
    const cut = (text: string, most: number) => text.slice(0, most).toWellFormed();
    this.checks.push({
      label: cut(this.place.label, LONGEST_LINE),
      state,
      said: cut(said, LONGEST_LINE),
      output: cut(output, LONGEST_OUTPUT),
      line: this.place.line ?? null,
      lines: [...new Set([...this.sharedLines, ...this.lines])],
      raised_at,
      is_setup: Boolean(this.place.isSetup),
    });
  }
}

type Comparison = { actual?: unknown; expected?: unknown; operator?: string; pass?: boolean };
type Thrown = (Comparison & { code?: string; matcherResult?: Comparison }) | null | undefined;

const isAssertion = (error: unknown) =>
  error instanceof Untrue || (error as Thrown)?.code === "ERR_ASSERTION" || Boolean((error as Thrown)?.matcherResult);

function excuseFor(error: unknown) {
  if (error instanceof Unavailable) return error.message;
  if ((error as Thrown)?.code === "ENOENT") return "checks run in an empty folder, without the code's files";
  if (error instanceof TypeError && /fetch/.test(error.message)) return "the code needs the network";
  const name =
    error instanceof ReferenceError ? error.message.match(/([\w$]+) is not defined|variable: ([\w$]+)/) : null;
  const missing = name?.[1] ?? name?.[2] ?? "";
  return HOST_NAMES.has(missing) ? `the code needs ${missing}, which checks do not have` : "";
}

function accountOf(error: unknown) {
  if (error instanceof Untrue) return error.message;
  const message = plain(error).replace(/\s+/g, " ");
  if (!isAssertion(error)) return `throws ${message}`;
  const { operator, actual, expected } = error as Comparison;
  if (operator === "==" && expected === true) return "is not true";
  return /^(deep|strict|deepStrict)Equal$|^==$/.test(operator ?? "")
    ? `gives ${shown(actual)}, not ${shown(expected)}`
    : `fails: ${message.replace(/^\w*Error( \[\w+\])?: /, "")}`;
}

function plain(error: unknown) {
  try {
    return String(error).replace(/\x1b\[[\d;]*m/g, "");
  } catch {
    return "a value that cannot be shown";
  }
}

function shown(value: unknown) {
  try {
    return typeof value === "object" || typeof value === "string" ? JSON.stringify(value) : String(value);
  } catch {
    return plain(value);
  }
}
