"""Lines elsewhere in the document that stand among neighbours like the gap's. A model's window seldom reaches them."""

from rapidfuzz import fuzz

# Of the lines at each distance.
_WEIGHTS = {-2: 0.15, -1: 0.35, 1: 0.35, 2: 0.15}
_LEAST_LIKENESS = 0.3
_LENGTHS = range(6, 200)
_MOST_LINES = 3000  # on each side


def twins_of(before: str, after: str) -> dict[str, float]:
    """Without their indentation, each with how alike its neighbours are, from 0 to 1. The likest come first."""
    above, below = (
        [line.strip()[: _LENGTHS.stop] for line in it.split("\n") if line.strip()] for it in (before, after)
    )
    lines, gap = ["", "", *above[-_MOST_LINES:], "", *below[:_MOST_LINES], "", ""], min(len(above), _MOST_LINES) + 2
    found = (
        (
            sum(weight * (fuzz.ratio(lines[at + by], lines[gap + by]) / 100) ** 2 for by, weight in _WEIGHTS.items()),
            line,
        )
        for at, line in enumerate(lines)
        if len(line) in _LENGTHS
    )
    best = {line: likeness for likeness, line in sorted(found) if likeness >= _LEAST_LIKENESS}
    return dict(sorted(best.items(), key=lambda item: -item[1]))
