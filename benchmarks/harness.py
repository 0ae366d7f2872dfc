"""What the benchmarks share: options, data files, and a log from which a run resumes."""

import argparse
import gzip
import json
import os
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.diffusion import diffusion_in
from lacuna.events import Frame, Reply
from lacuna.jobs import JOBS
from lacuna.jobs.context import Request
from lacuna.model.calibration import Calibration
from lacuna.model.denoiser import Denoiser
from lacuna.model.guide import Guide
from lacuna.model.inference import Inference
from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL, NO_GUIDE
from lacuna.model.loading.choice import choose
from lacuna.model.loading.guides import GuideChoice, usual_guides
from lacuna.model.runtime.hardware import hardware_options
from lacuna.model.serving.address import NO_WRITER
from lacuna.preferences import writer_named

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def options(description: str | None, rows: int, *, takes_data: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if takes_data:
        parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=rows)
    parser.add_argument("--skip", type=int, default=0, help="rows to pass over first")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--guide", default=DEFAULT_GUIDE, help=f"or {NO_GUIDE}")
    parser.add_argument("--writer", default=NO_WRITER, help="a served model; with --guide none, as the default is")
    parser.add_argument("--one-guide", action="store_true", help="without the smaller one that the default brings")
    parser.add_argument("--adapter")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path, help="keeps each result; a run of the same code resumes from it")
    return parser


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        # Every job of this process has it, as it would in the command.
        os.environ["LACUNA_WRITER"] = getattr(arguments, "writer", NO_WRITER)
        self._diffusion: Row = {}  # of the latest reply
        logged = read_rows(arguments.log) if arguments.log and arguments.log.exists() else []
        self._known = {tuple(result["key"]): result for result in logged}

    @cached_property
    def rows(self) -> list[Row]:
        return read_rows(self.arguments.data)[self.arguments.skip :][: self.arguments.rows]

    @cached_property
    def denoiser(self) -> Denoiser:
        arguments = self.arguments
        choice = choose(arguments.model, None, arguments.device, arguments.precision, arguments.adapter)
        list((denoiser := choice.load(lambda *_: None)).warming)
        return denoiser

    @cached_property
    def guide(self) -> Guide | None:
        name, hardware = self.arguments.guide, hardware_options(self.arguments.device, self.arguments.precision)
        if name == NO_GUIDE:
            return None
        usual = {} if self.arguments.one_guide else usual_guides(hardware[0], hardware)
        choice = usual.get(name) or GuideChoice(name, hardware)
        choice.download(lambda *_: None)
        guide = choice.load(lambda *_: None)
        list(chain(guide.warming, guide.quick.warming if guide.quick else ()))
        return guide

    @property
    def calibration(self) -> Calibration:
        return self.guide.calibration_beside(self.denoiser) if self.guide else self.denoiser.calibration

    def forget(self) -> None:
        """So that the next run reads its text from the start."""
        self.denoiser.forget()
        for guide in filter(None, (self.guide, self.guide and self.guide.quick)):
            guide.forget()

    def request(self, job: str, text: str, filename: str | None = None, **fields: Any) -> Request:
        spec = next(spec for spec in JOBS if spec.name == job)
        return spec.request(text, spec.options(**fields), self.arguments.seed, filename)

    def reply(self, job: str, text: str, **fields: Any) -> Reply:
        frames, reply = events_of(self.request(job, text, **fields), self.denoiser, self.guide)
        self._diffusion = diffusion_in(frames, reply)
        return reply

    def result(self, attempt: Callable[..., Row], name: str, *details: Any) -> Row:
        """`attempt(self, *details)`, or what the log holds under that name."""
        key = (
            *(
                getattr(self.arguments, option)
                for option in ("model", "guide", "one_guide", "adapter", "precision", "seed")
            ),
            *{os.environ["LACUNA_WRITER"]} - {NO_WRITER},
            name,
        )
        if key not in self._known:
            found = attempt(self, *details)
            self._known[key] = {"key": key, **self._diffusion, **found}
            if self.arguments.log:
                with self.arguments.log.open("a", encoding="utf-8") as log:
                    print(json.dumps(self._known[key]), file=log)
        return self._known[key]


def events_of(request: Request, denoiser: Denoiser, guide: Guide | None = None) -> tuple[list[Frame], Reply]:
    *frames, reply = request.events(Inference(denoiser, lambda: None, guide, server=writer_named(None)))
    assert isinstance(reply, Reply)
    return [frame for frame in frames if isinstance(frame, Frame)], reply


def share(results: list[Row], field: str) -> str:
    count = sum(bool(result[field]) for result in results)
    return f"{count}/{len(results)} = {count / len(results):.1%}"
