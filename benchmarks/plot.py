"""The plot of quality against steps."""

from collections.abc import Mapping
from pathlib import Path


def draw_quality_by_steps(points: Mapping[str, tuple[float, float, float]], rows: int, path: Path) -> None:
    """Each mode's mean steps, share passed and median seconds."""
    # Imported here, so that the other benchmarks run without it.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    steps, shares, _ = zip(*sorted(points.values()), strict=True)
    axes.plot(steps, [100 * share for share in shares], marker="o")
    for mode, (taken, share, _) in points.items():
        label = f"{'default' if mode == 'search' else '--' + mode.replace('-', ' ')}\n{share:.0%}"
        axes.annotate(label, (taken, 100 * share), (0, 7), textcoords="offset points", ha="center", fontsize=8)
    axes.set(xlabel="mean steps taken, with the context pass", ylabel=f"pass@1 on {rows} lines, %", ylim=(0, 70))
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
