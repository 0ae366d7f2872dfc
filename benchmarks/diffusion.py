"""How much of a run is diffusion: who proposed its final tokens, and how many of its frames hold noise."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from lacuna.events import Frame, Reply


def diffusion_in(frames: Sequence[Frame], reply: Reply) -> dict[str, Any]:
    changing, shown = [], None
    for frame in frames:
        state = [(gap.start, [(piece.text, piece.state) for piece in gap.pieces]) for gap in frame.gaps]
        changing += [frame] * bool(state and state != shown)
        shown = state or shown
    noisy = [frame for frame in changing if any(p.state != "settled" for gap in frame.gaps for p in gap.pieces)]
    proposed = [edit.proposed for edit in reply.edits if edit.proposed]
    return {
        "from_denoiser": sum(each.denoiser for each in proposed),
        "from_guide": sum(each.guide + (each.served or 0) for each in proposed),
        "changing_frames": len(changing),
        "noisy_frames": len(noisy),
        "first_noise": noisy[0].seconds if noisy else None,
    }


def diffusion_report(results: Sequence[dict[str, Any]]) -> str:
    names = ("from_denoiser", "from_guide", "noisy_frames", "changing_frames")
    denoiser, guide, noisy, changing = (sum(result[name] for result in results) for name in names)
    first = median([result["first_noise"] for result in results if result["first_noise"] is not None] or [0.0])
    return (
        f"the denoiser proposed {denoiser} of {denoiser + guide} tokens, {denoiser / max(1, denoiser + guide):.0%}; "
        f"{noisy} of {changing} frames hold noise, {noisy / max(1, changing):.0%}, the first after {first:.2f} s"
    )
