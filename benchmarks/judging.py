"""How many wrong answers to an instruction are doubted, and how many right ones. Only the judge is loaded.

python -m benchmarks.judging
"""

import tomllib
from pathlib import Path
from types import SimpleNamespace
from typing import cast

from lacuna.jobs.context import JobContext
from lacuna.jobs.judging import purposes_of
from lacuna.jobs.rewrite.doubts import doubts_about
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.languages.detection import language_named
from lacuna.model.judge import Judge


def main() -> None:
    prose = language_named("prose")
    job = cast("JobContext", SimpleNamespace(model=SimpleNamespace(judge=Judge(lambda: None)), language=prose))
    for name, cases in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        tasks = [Instructed(it["ask"], it["text"], prose, purposes=purposes_of(job, it["ask"])) for it in cases]
        for label in ("wrong", "right"):
            answers = [(task, new) for task, case in zip(tasks, cases, strict=True) for new in case[label]]
            doubted = sum(any(doubts_about(job, (0, len(task.old)), task, new)) for task, new in answers)
            print(f"{name}: {doubted} of {len(answers)} {label} answers are doubted")


if __name__ == "__main__":
    main()
