"""What counts against a sentence or a paragraph of a story: it leaves the author's voice, or says what is said."""

import math
import re

from lacuna.jobs.writing.cuts import ends_of_sentences
from lacuna.model.types import Task
from lacuna.text.english import content_words
from lacuna.text.narration import SPEECH, Narration
from lacuna.text.sentences import sentences_in

_NEIGHBOUR_CHARACTERS, _VOICE_CHARACTERS = 400, 1000
_NEW_NAME, _OTHER_PERSON, _OTHER_TENSE, _OTHER_LENGTH, _ECHO = 0.4, 1.0, 0.7, 0.6, 1.5
_RESTATED = 0.6  # the share of a sentence's content words from which it only says its neighbour again
_ECHO_WORDS = 3


def penalty_in_story(fill: str, task: Task) -> float:
    """Telling what the document tells next would make that seem likely, so it must cost more than it gains."""
    count, around = task.count or 1, f"{task.before} {task.after} {task.request}"
    before, after = _neighbours(task)
    news = _things_in("".join(after[:1])) - _things_in("".join(before))
    gives_away = len(news & _things_in(fill)) >= max(2, len(news) / 2)
    new_names = sum(name not in around for name in set(re.findall(r"(?<=[a-z,] )(?:[A-Z]['’])?[A-Z][a-z]+", fill)))
    is_short = len(ends_of_sentences(f"{fill}{task.after[:1]}\n", task)) < count - (count > 2)
    faults = gives_away + _breaks_speech(fill, task) + (is_short and count > 1)
    return faults + _NEW_NAME * new_names + _ECHO * _echoed_share(fill, around) + _out_of_voice(fill, task)


def restates(fill: str, task: Task) -> bool:
    """Whether one of its sentences says little that a neighbour of the gap does not."""
    before, after = _neighbours(task)
    others = [_things_in(other) for other in (*before[-1:], *after[:2])]
    things = map(_things_in, sentences_in(fill))
    return any(len(own & other) >= max(2, _RESTATED * len(own)) for own in things for other in others)


def _breaks_speech(fill: str, task: Task) -> bool:
    """Whether it closes a quotation that the text after it goes on with."""
    following = re.search("[“”]", task.line_after)
    return bool(following and following[0] == "”" and re.search("”[^“]*\\Z", fill))


def _out_of_voice(fill: str, task: Task) -> float:
    near = f"{task.before[-_VOICE_CHARACTERS:]}\n{task.after[:_VOICE_CHARACTERS]}"
    is_speech = any(it.end() > len(task.line_before) for it in SPEECH.finditer(f"{task.line_before}x"))
    author, own = Narration.of(near), Narration.of("“" * is_speech + fill)
    other_tense = 1 - own.tenses[author.tense] / own.tenses.total() if author.tense and own.tenses else 0.0
    # Up to half as long again is the author's own variety.
    ratio = max(own.sentence_words, 1) / max(author.sentence_words, 1)
    other_length = max(0.0, abs(math.log(ratio)) - math.log(1.5)) * task.starts_sentence
    return (
        _OTHER_PERSON * bool(own.persons - author.persons) + _OTHER_TENSE * other_tense + _OTHER_LENGTH * other_length
    )


def _echoed_share(fill: str, around: str) -> float:
    """Of its runs of words. A small model copies from itself, from the story, and from the request."""
    own = _runs_in(fill)
    return 1 - len(set(own).difference(_runs_in(around))) / len(own) if own else 0.0


def _runs_in(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"[\w'’]+", text.lower())
    return list(zip(*(words[at:] for at in range(_ECHO_WORDS)), strict=False))


def _neighbours(task: Task) -> tuple[list[str], list[str]]:
    return sentences_in(task.before[-_NEIGHBOUR_CHARACTERS:]), sentences_in(task.after[:_NEIGHBOUR_CHARACTERS])


def _things_in(text: str) -> set[str]:
    """Names recur, so they do not count."""
    return content_words(re.sub(r"\b[A-Z]\w*", "", text))
