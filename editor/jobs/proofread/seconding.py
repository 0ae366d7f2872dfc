"""A served model's corrections. Nothing is fitted to it, so alone they are only flagged."""

from collections.abc import Generator, Iterator, Sequence

from lacuna.events import Edit, Frame, Proposed
from lacuna.jobs.context import JobContext
from lacuna.jobs.prose import Sentence
from lacuna.jobs.writing import write
from lacuna.model.types import Prompt, Task
from lacuna.text.changes import changed_words

_CHARACTERS_AT_ONCE = 1200
_MOST_WORDS = 3  # on either side of one change; more is a rewording
_MOST_SHARE = 0.4  # of a sentence's words, from which it was written anew and not corrected
_REQUEST = (
    "<text>{}</text>\n\nCorrect the mistakes in spelling, grammar and punctuation, and change nothing else. "
    "Keep each sentence on its own line."
)


class _UnansweredError(Exception):
    """So that nothing is remembered of a server's failure."""


def corrections_by_served(job: JobContext, sentences: Sequence[Sentence]) -> Generator[Frame, None, list[list[Edit]]]:
    """For each sentence, in its own offsets."""
    found: list[list[Edit]] = []
    served = job.model.served
    for group in job.each(list(_groups(sentences)), 0.5) if served and job.params.effort else ():
        assert served
        old = "\n".join(sentence.text.strip() for sentence in group)
        try:
            new = yield from job.model.memory.recalled((old, served.address), _corrected(job, old))
        except _UnansweredError:
            new = old
        found += _by_sentence(group, old, new)
    return found or [[] for _ in sentences]


def _groups(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    for number, sentence in enumerate(sentences, 1):
        group.append(sentence)
        if sum(len(each.text) for each in group) > _CHARACTERS_AT_ONCE or number == len(sentences):
            yield group
            group = []


def _corrected(job: JobContext, old: str) -> Generator[Frame, None, str]:
    prompt, ends = Prompt("<text>", (_REQUEST.format(old),)), f"(?>.*?</text>){{{old.count('</text>')}}}.*?(?=</text>)"
    task = Task("", "", "again", old=old, prompt=prompt, ends=ends, longest=2 * len(old) + 100)
    (ranked,) = yield from write(job, [task], lambda _: ())
    if not (ranked and ranked[0].draft.is_whole and Proposed.of(ranked[0].pieces).served):
        raise _UnansweredError
    return ranked[0].text


def _by_sentence(group: Sequence[Sentence], old: str, new: str) -> Iterator[list[Edit]]:
    changes, start = changed_words(old, " ".join(new.split()), least_apart=0), 0
    for sentence in group:
        text = sentence.text.strip()
        shift = len(sentence.text) - len(sentence.text.lstrip()) - start
        inside = (it for it in changes if start <= it.start and it.end <= start + len(text))
        own = [Edit(it.start + shift, it.end + shift, it.text, 0.0) for it in inside]
        changed = sum(max(1, len(sentence.text[it.start : it.end].split())) for it in own)
        is_corrected = changed <= max(_MOST_WORDS, _MOST_SHARE * len(text.split()))
        yield [it for it in own if is_corrected and _is_small(sentence, it)]
        start += len(text) + 1


def _is_small(sentence: Sentence, edit: Edit) -> bool:
    """And only of words that are read, which code, numbers and addresses are not."""
    old = sentence.text[edit.start : edit.end]
    is_read = all(
        any(start <= at < end for start, end in sentence.words)
        for at in range(edit.start, edit.end)
        if sentence.text[at] not in " ,;:'"
    )
    is_beside_word = any(start - 2 <= edit.start <= end + 1 for start, end in sentence.words)
    return is_read and is_beside_word and max(len(old.split()), len(edit.text.split())) <= _MOST_WORDS
