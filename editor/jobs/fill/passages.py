"""Sentences and paragraphs: what a guide is told about one, and where its draft ends."""

import re
from dataclasses import replace

from lacuna.model.types import Task
from lacuna.text.sentences import sentences_in

_CHARACTERS_PER_SENTENCE = 240  # at most
_TERSE_WORDS = 13  # in a sentence; a guide is wordier than that unless it is told
_FOLLOWING_CHARACTERS = 300
# With this much to go on, a guide keeps the author's voice best if it is told nothing. With less, it may take a
# story for a problem in arithmetic.
_OWN_VOICE_CHARACTERS = 600
# A quotation is read to its close, and "he said" goes on from it.
_SPEECH = r"“[^”\n]*?(?=[.!?,—…]?”)|(?<!\S)\"(?=\w)[^\"\n]*?(?=[.!?,—…]?\")"
_STOP = r"(?<!\b[DM]r)(?<!\bMrs)(?<!\b[MS][st])(?:\.(?=\s)|[.!?][\"”’]?(?=\n| +[^a-z ]))"
_SENTENCE = rf"(?>(?>{_SPEECH}|[^\n“])*?{_STOP})"
_WRAPPED_LINE_END = re.compile(r"(?<=[^\n]{50})\n(?=[^\W\d]|[\"“])")


def guided(task: Task, wishes: str) -> Task:
    """`wishes` are the user's notes and hint."""
    count, task = task.count or 1, _unwrapped(task)
    refuses = rf"\s\s|\s*[^\w\s\"“‘'’,]|(?!(?:{_SENTENCE}){{{max(1, count - 1)}}}).*\n"
    ends, longest = rf"(?:{_SENTENCE}){{{count}}}|[^\n]*(?=\n)", count * _CHARACTERS_PER_SENTENCE
    return replace(task, request=_request(task, wishes), ends=ends, refuses=refuses, longest=longest)


def _unwrapped(task: Task) -> Task:
    """Shown lines of one width, a model would end its own there too, which a fill may not."""
    if task.language or not re.search(r"[^\n]{50}[a-z,]\n[a-z]", task.before[-1000:] + task.after[:1000]):
        return task
    return replace(task, before=_WRAPPED_LINE_END.sub(" ", task.before), after=_WRAPPED_LINE_END.sub(" ", task.after))


def _request(task: Task, wishes: str) -> str:
    following = " ".join(sentences_in(task.after.lstrip(".!? \n")[:_FOLLOWING_CHARACTERS])[:2]).strip()
    is_one = (task.count or 1) == 1
    if len(task.before) > _OWN_VOICE_CHARACTERS and (is_one or not following) and not (wishes or task.words):
        return ""
    nearby = f"{task.before[-600:]} {task.after[:600]}"
    is_terse = len(nearby.split()) < _TERSE_WORDS * len(sentences_in(nearby))
    request = f"Write a very short passage{' in plain, short sentences of under ten words' * is_terse}."
    request += f" Follow these notes: {wishes}" * bool(wishes)
    request += f" Use the words {', '.join(task.words)}." * bool(task.words)
    if not following:
        return request
    if is_one:
        return f"{request} Tell step by step what leads up to this ending, without giving it away:\n\n{following}"
    events = "Tell the events that cause this, one after another. Each sentence says what someone does next."
    return f"{request} Its last sentence is:\n\n{following}\n\n{events}"
