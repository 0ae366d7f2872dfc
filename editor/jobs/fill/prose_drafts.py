"""The loop's drafts for a gap in prose: the likeliest words, and sentences drawn at random so that they differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lacuna.events import Pieces, fixed, pieces_until
from lacuna.jobs.fill.quotes import open_quote
from lacuna.jobs.fill.ranking import Ranking
from lacuna.jobs.fill.shapes import Place
from lacuna.model.types import REFUSED, Blank, Part, Prompt, Search, Snapshot, Start, Work
from lacuna.text.english import content_words
from lacuna.text.sentences import sentence_ends, sentences_in

_PASSAGE_TOLERANCE = 2.5  # many words would do, so the denoiser's need not be near the guide's best
_PARAGRAPH_TOLERANCE = 1.5  # over several sentences, its taste for "He was a good man" would stall the story
_OWN_PHRASES = 3
_PARAGRAPH_MASKS = 6
_TEMPERATURE = 0.7
_TOKENS_PER_SENTENCE = 40
_USUAL_WORDS = 6
_TERSE_WORDS = 13  # in a sentence; a guide is wordier than that unless it is told
_ECHO_WORDS = 5  # in a row, which a draft may not take from its surroundings or from itself
_RESTATED = 0.6  # the share of a sentence's content words from which it only says its neighbour again
_FOLLOWING_CHARACTERS = 300
_STOPS = (".", "!", "?")
_WORD = re.compile(r"[\w'’]+")
_REQUEST, _TERSELY = "Write a very short passage", " in plain, short sentences of under ten words"
_NOTES, _WORDS = " Follow these notes: ", " Use the words "
_ENDING = " Tell step by step what leads up to this ending, without giving it away:\n\n"
_LAST = " Its last sentence is:\n\n"
_EVENTS = "\n\nTell the events that cause this, one after another. Each sentence says what someone does next."
# A small guide may take the request for a part of the story.
_ABOUT_THE_TASK = {"passage", "sentence", "sentences", "notes", "step", "ending", "story"}
_REQUEST_WORDS = " ".join(_WORD.findall(f"{_REQUEST}{_TERSELY}{_NOTES}{_WORDS}{_ENDING}{_LAST}{_EVENTS}".lower()))


def phrase_drafts(
    ranking: Ranking, parts: Sequence[Part], place: Place, blank: Blank, search: Search, width: int
) -> Iterator[Snapshot]:
    """Adds them to the ranking."""
    words = 1 if blank.kind == "word" else max(_USUAL_WORDS, len(blank.former.split()) * 3 // 2)
    writing = ranking.guide.writing(
        Work(parts, ranking.prompt, partial(_phrase_end, place, words)), replace(search, guessed=width)
    )
    (drafts,) = yield from writing.drafts(width)
    _add(ranking, (fill for draft in drafts for fill in _phrases(draft.pieces, draft.text, place, blank)), place, blank)
    ranking.add_guesses(writing.own_fills(), _OWN_PHRASES)


def passage_drafts(
    ranking: Ranking, parts: Sequence[Part], place: Place, blank: Blank, search: Search, width: int, wishes: str
) -> Iterator[Snapshot]:
    """Adds them to the ranking. `wishes` are the user's notes and hint."""
    count, temperature = blank.count or 1, max(search.temperature, _TEMPERATURE)
    search = replace(search, temperature=temperature, most_tokens=count * _TOKENS_PER_SENTENCE, guessed=width)
    search = replace(search, least_masks=_PARAGRAPH_MASKS) if count > 1 else replace(search, looks_whole=ends_in_stop)
    search = replace(search, tolerance=_PARAGRAPH_TOLERANCE if count > 1 else _PASSAGE_TOLERANCE)
    allowed = set(_WORD.findall(f"{place.before} {place.after} {wishes} {' '.join(blank.words)}".lower()))
    asked = [passage_prompt(ranking.prompt.text, place, blank, wishes)] * ranking.guide.follows_instructions
    # A guide that knows the ending may rush to it in every draft. Then it writes without knowing.
    for prompt in (*asked, ranking.prompt):
        work = Work(parts, prompt, partial(_passage_end, place, count, allowed), [Start()] * width)
        drafts = [draft for each in (yield from ranking.guide.writing(work, search).drafts()) for draft in each]
        if fills := [fill for draft in drafts for fill in _passages(draft.pieces, draft.text, place, count)]:
            _add(ranking, fills, place, blank)
            return


def _add(ranking: Ranking, fills: Iterable[Pieces], place: Place, blank: Blank) -> None:
    needs_space = re.match(r"[\w“]|\"\w", place.after) and blank.kind != "word"
    for fill in fills:
        ranking.add(fill + fixed(" " if needs_space else ""))


def ends_in_stop(text: str) -> bool:
    return text.endswith(_STOPS)


def passage_prompt(before: str, place: Place, blank: Blank, wishes: str) -> Prompt:
    """The text before the gap opens the answer, so that the draft goes on in its voice."""
    nearby = f"{place.before[-600:]} {place.after[:600]}"
    is_terse = len(nearby.split()) < _TERSE_WORDS * len(sentences_in(nearby))
    request = f"{_REQUEST}{_TERSELY * is_terse}."
    if wishes:
        request += _NOTES + wishes
    if blank.words:
        request += f"{_WORDS}{', '.join(blank.words)}."
    if following := " ".join(sentences_in(place.after.lstrip(".!? \n")[:_FOLLOWING_CHARACTERS])[:2]).strip():
        request += _LAST + following + _EVENTS if (blank.count or 1) > 1 else _ENDING + following
    return Prompt(before, (request,))


def _phrase_end(place: Place, words: int, start: str, text: str) -> int | None:
    if not re.match(r" ?[\w'’]| \Z", text) or (text[0] == " " and not place.line_before[-1:].strip()):
        return REFUSED
    end = re.match(rf" ?(?>[\w'’-]+)(?:,? (?>[\w'’-]+)){{0,{words - 1}}}+", text)
    is_open = not end or re.fullmatch(",? ?" if len(end[0].split()) < words else "", text[end.end() :])
    return None if is_open or not end else end.end()


def _phrases(pieces: Pieces, text: str, place: Place, blank: Blank) -> Iterator[Pieces]:
    least = len(blank.former.split()) // 2 if blank.kind == "span" else 0
    for word in list(re.finditer(r"[\w'’-]+", text))[max(0, least - 1) :]:
        phrase = pieces_until(pieces, word.end())
        is_unended = blank.kind == "span" and place.ends_sentence and not re.match(r"\s*[.,;:!?]", place.after)
        yield phrase + fixed("." if is_unended and sentence_ends(f"{place.before}{place.after}\n") else "")


def _passage_end(place: Place, count: int, allowed: set[str], start: str, text: str) -> int | None:
    """`allowed` are the user's own words."""
    ends, earlier = _ends_in(text, place), _WORD.findall(text.lower())
    if len(ends) >= count:
        return ends[count - 1]
    if "\n" in text:
        is_whole = len(ends) >= max(1, count - 1) and not text[ends[-1] :].strip()
        return ends[-1] if is_whole else REFUSED
    if re.match(r"\s\s|\s*[^\w\s\"“'’,]", text):
        return REFUSED
    quotes_request = len(earlier) > 2 and f" {' '.join(earlier[-3:])} " in f" {_REQUEST_WORDS} "
    if (quotes_request and not allowed.issuperset(earlier[-3:])) or _ABOUT_THE_TASK.intersection(earlier) - allowed:
        return REFUSED
    around = _WORD.findall(f"{place.before[-1000:]} {place.after[:1000]}".lower())
    echo = " ".join(earlier[-_ECHO_WORDS:])
    return REFUSED if len(earlier) >= _ECHO_WORDS and echo in " ".join([*around, *earlier[:-1]]) else None


def _ends_in(text: str, place: Place) -> list[int]:
    """A quotation that the draft opens is part of one sentence."""
    ends = sentence_ends(text)
    return [end for end in ends if not open_quote(text[:end].lstrip()) or open_quote(place.before)]


def _passages(pieces: Pieces, text: str, place: Place, count: int) -> Iterator[Pieces]:
    """Up to where the draft starts to tell what the document tells already, which would make that seem likely."""
    neighbours = [*sentences_in(place.before[-400:])[-1:], *sentences_in(place.after[:400])[:2]]
    ends = _ends_in(f"{text}\n", place)
    for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False), 1):
        if any(_restates(text[start:end], other) for other in neighbours):
            return
        if number >= count - (count > 2):
            is_closed_later = place.after.startswith(_STOPS)
            yield pieces_until(pieces, len(text[:end].rstrip(".!?")) if is_closed_later else end)


def _restates(sentence: str, other: str) -> bool:
    own, theirs = _things_in(sentence), _things_in(other)
    return len(own & theirs) >= max(2, _RESTATED * min(len(own), len(theirs)))


def gives_away(passage: str, place: Place) -> bool:
    """Whether it holds half of what is new in the next sentence, which would then only repeat it."""
    news = _things_in("".join(sentences_in(place.after[:400])[:1])) - _things_in(place.before[-400:])
    return len(news & _things_in(passage)) >= max(2, len(news) / 2)


def _things_in(text: str) -> set[str]:
    """Names recur, so they do not count."""
    return content_words(re.sub(r"\b[A-Z]\w*", "", text))
