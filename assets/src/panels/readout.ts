// A run's figures, and its plot of confidence by step.
import { isMeasured } from "../state/pieces";
import type { Frame, RunRecord } from "../state/record";
import { shortName } from "../state/wording";
import { svg } from "../view/dom";

export function readout({ frames, reply }: RunRecord) {
  const last = frames.at(-1);
  if (!last) return "";
  const { steps, tokens, seconds } = reply?.stats ?? { ...last, steps: last.step };
  const figures = [`${steps} steps`, `${seconds.toFixed(1)} s`];
  if (tokens && seconds)
    figures.push(`${(tokens / steps).toFixed(1)} tokens a step`, `${(tokens / seconds).toFixed(1)} tokens a second`);
  figures.push(...(reply?.stats.guides ?? []).map((name) => `with ${shortName(name)}`));
  return figures.join(" · ");
}

export function confidencePlot() {
  const title = svg("title", {}, "Mean confidence by step, from 0 to 1");
  const line = svg("polyline", {});
  const cursor = svg("line", { y1: 0, y2: 24 });
  const dom = svg("svg", { viewBox: "0 0 120 24", class: "lacuna-plot", role: "img" }, title, line, cursor);

  function draw(frames: Frame[], current?: Frame) {
    const x = ({ step }: Frame) => (120 * step) / (frames.at(-1)?.step || 1);
    const points = frames.flatMap((frame) => {
      const pieces = frame.gaps.flatMap((gap) => gap.pieces).filter((piece) => isMeasured(piece) && piece.text);
      const confidence = pieces.reduce((sum, piece) => sum + piece.p, 0) / pieces.length;
      return pieces.length ? `${x(frame)},${23 - 22 * confidence}` : [];
    });
    line.setAttribute("points", points.join(" "));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${current ? x(current) : -9}`);
    dom.style.visibility = points.length ? "visible" : "hidden";
  }

  return { dom, draw };
}
