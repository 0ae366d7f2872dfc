"""What a job asks the judge: what an instruction is for, and which statements a text does not bear out."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from lacuna.jobs.context import JobContext
from lacuna.text.english import content_words
from lacuna.text.facts import with_digits
from lacuna.text.sentences import sentences_in

if TYPE_CHECKING:
    from lacuna.model.judge import Entailment

PURPOSES: dict[str, dict[str, Any]] = tomllib.loads((files("lacuna.jobs") / "purposes.toml").read_text("utf-8"))
_NEAR = 0.75  # of the best likeness, from which another purpose is as plausible
_SURE = 0.5  # for a part of an instruction, which may be a mere fragment
_SENTENCES_READ = 3  # for each statement; the judge loses its way in a long premise


def purposes_of(job: JobContext, instruction: str) -> tuple[str, ...]:
    """The likeliest first. An instruction in several parts has the purposes of each."""
    examples = {name: it["like"] for name, it in PURPOSES["prose" if job.language.is_prose else "code"].items()}
    whole = job.model.judge.likeness(instruction, examples)
    found = sorted((name for name in whole if whole[name] >= _NEAR * max(whole.values())), key=lambda it: -whole[it])
    parts = re.split(r"[.;,] (?:and )?| and ", instruction)
    for part in parts[:4] if len(parts) > 1 else ():
        found += (name for name, value in job.model.judge.likeness(part, examples).items() if value >= _SURE)
    return tuple(dict.fromkeys(found))


def unsupported(job: JobContext, text: str, *, by: str) -> Iterator[tuple[str, "Entailment"]]:
    """The statements of one English text that do not follow from the other."""
    theirs = _statements_in(by)
    for statement in _statements_in(text):
        if (own := content_words(statement)) and with_digits(statement) not in map(with_digits, theirs):
            # A question or a courtesy follows from almost anything, so what both texts have does not count for it.
            known = theirs if own & content_words(by) else [it for it in theirs if it not in text]
            near = sorted(known, key=lambda it: -len(own & content_words(it)))[:_SENTENCES_READ]
            for premise in dict.fromkeys([*near[:1], " ".join(it for it in known if it in near)]):
                verdict = job.model.judge.entailment(with_digits(premise), with_digits(statement))
                if premise and verdict.holds:
                    break
            else:
                yield statement, verdict


def _statements_in(text: str) -> list[str]:
    """Its sentences, and the items of its lists."""
    parts = re.split(r"(?m)\n\s*\n|^ *(?:[-*•]|\d+[.)]) ", text)
    return [" ".join(sentence.split()) for part in parts for sentence in sentences_in(part)]
