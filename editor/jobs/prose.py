"""The sentences of a selection as a reader sees them, and the way back to the document."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lacuna.events import Edit
from lacuna.languages import Language
from lacuna.languages.markup import markup_of, roles_in
from lacuna.languages.markup.anchors import Anchors
from lacuna.languages.markup.roles import Role
from lacuna.model.types import Interrupt
from lacuna.text.document import Span, Spans
from lacuna.text.sentences import sentence_ends

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_LONGEST_SENTENCE = 300
_CONTEXT_CHARACTERS = 160
# Paths, addresses, options, numbers, identifiers and placeholders, which no markup sets apart.
# They are apart because a match of one may end in the middle of a match of another.
_NOT_WORDS = (
    re.compile(r"`+[^`]*`+|<[^<>]*>|\[\[[^\]]*\]\]|\[[^\] ]*\]|\{[^{}]*\}+"),
    re.compile(r"(?<![^ —])[^ —]*?(?:[\d_@/\\={}|<>]|\w\.\w|\w\(|\w::\w|[a-z][A-Z])[^ —]*"),
    re.compile(r"(?<![^ (])(?:[#:&$%.*]|--?)\w\S*"),
)


@dataclass(frozen=True)
class Sentence:
    """It has no markup, no line breaks and only straight apostrophes. Its offsets are its own."""

    text: str  # with the space before it, as its first token has
    before: str
    after: str
    offsets: Sequence[int]  # of each character in the document
    words: Sequence[Span]  # all but code, links and numbers
    wants_capital: bool  # as a fragment, a comment or an item of a list may not

    def span_of(self, span: Span) -> Span:
        """In the document."""
        start, end = span
        if start == end:
            return (place := self.offsets[start - 1] + 1 if start else self.offsets[0]), place
        return self.offsets[start], self.offsets[end - 1] + 1

    def is_name(self, word: Span) -> bool:
        """It has a capital that neither the start of a sentence nor a title explains."""
        own, head, tail = self.text[slice(*word)], self.text[: word[0]], self.text[word[1] :]
        if own == own.lower() or own[1:] != own[1:].lower():
            return own != own.lower()
        opens = head.endswith(("“", '"')) or not any(map(str.isalnum, head))
        is_first_name = tail[:1] == " " and tail[1:2].isupper() and tail[2:3].islower()
        return not (self._is_title or (opens and not is_first_name))

    @cached_property
    def _is_title(self) -> bool:
        long = [word for word in WORD.findall(self.text) if len(word) > 3]
        is_alone = not (self.before or self.after or self.text.rstrip("\"'”)").endswith((".", ",", ":", ";")))
        return is_alone and len(long) > 1 and all(word[0].isupper() for word in long)


class Prose:
    """In code, the prose is the comments and docstrings."""

    def __init__(self, text: str, language: Language, interrupt: Interrupt = lambda: None) -> None:
        self.text, self.language, self._interrupt = text, language, interrupt
        self._roles = roles_in(text, language, interrupt)
        self._rigid = Spans(self._roles.rigid)

    @cached_property
    def all_sentences(self) -> list[Sentence]:
        return [sentence for block in self._blocks() for sentence in self._sentences(block) if sentence.words]

    def sentences(self, selection: Span) -> list[Sentence]:
        def selected(sentence: Sentence) -> Sentence:
            spans = ((word, sentence.span_of(word)) for word in sentence.words)
            return replace(sentence, words=[it for it, (a, b) in spans if selection[0] <= a and b <= selection[1]])

        return [sentence for sentence in map(selected, self.all_sentences) if sentence.words]

    def other_text(self) -> str:
        """Its code, with all that is no word of a sentence."""
        words = (sentence.span_of(word) for sentence in self.all_sentences for word in sentence.words)
        edges = [0, *(edge for word in words for edge in word), len(self.text)]
        return " ".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def lines_passed_over(self, selection: Span) -> int:
        """Those with a letter, and no prose."""
        lines = re.compile(r"[^\W\d_].*").finditer(self.text, *selection)
        return sum(self._roles.of.find(Role.PROSE, *line.span()) < 0 for line in lines)

    def placed(self, sentence: Sentence, edit: Edit) -> Edit | None:
        """In the document's offsets and with its apostrophes. None if markup or a line break is in the way."""
        spans = [(edit.start, edit.end)]
        if not edit.text and sentence.text[edit.start] == " " == sentence.text[edit.end : edit.end + 1]:
            spans.append((edit.start + 1, edit.end + 1))
        for own in spans:
            start, end = sentence.span_of(own)
            is_plain = self._roles.of.count(Role.PROSE, start, end) == end - start
            if is_plain and _straight(self.text[start:end]) == sentence.text[slice(*own)]:
                return replace(edit, start=start, end=end, text=edit.text.replace("'", self._apostrophe))
        return None

    def fits(self, edit: Edit) -> bool:
        """Whether a title's underline, or a table's rules, leave room for it."""
        if not self._rigid.cover(edit.start):
            return True
        rooms = (room for (start, end), room in self._roles.rigid.items() if start <= edit.start < end)
        return all(len(edit.text) - (edit.end - edit.start) in room for room in rooms)

    def obstacle_to(self, edit: Edit) -> str | None:
        """What else would have to change with it, to follow the edit's reason."""
        if self._anchors.would_break(edit):
            return "; a link to the heading must change too"
        return None if self.fits(edit) else "; the markup must grow too"

    @cached_property
    def _anchors(self) -> Anchors:
        return Anchors(self.text, self._roles, markup_of(self.text, self.language) or "markdown")

    @cached_property
    def _apostrophe(self) -> str:
        prose = " ".join(self.text[slice(*run)] for run in self._roles.runs(Role.PROSE))
        counts = Counter(re.findall(r"(?<=\w)['’](?=\w)", prose))
        return "’" if (counts["’"], "“" in prose) > (counts["'"], False) else "'"

    def _blocks(self) -> Iterator[Span]:
        blank_line = re.compile(r"\n *\n")
        for start, end in self._roles.runs(Role.PROSE, Role.LITERAL, Role.MARK):
            for found in blank_line.finditer(self.text, start, end):
                yield start, found.start()
                start = found.end()
            yield start, end

    def _read(self, block: Span) -> tuple[str, Sequence[int]]:
        """Each run of white space, with any marks in it, is one space."""
        parts, offsets = list[str](), array("I")
        for run in self._roles.runs(Role.PROSE, Role.LITERAL, within=block):
            gap = self.text[offsets[-1] + 1 : run[0]] if offsets else ""
            if "\n" in gap and parts[-1] != " ":
                parts.append(" ")
                offsets.append(offsets[-1] + 1)
            for found in re.compile(r"(\s+)|\S+").finditer(self.text, *run):
                if not found[1] or (parts and parts[-1] != " "):
                    parts.append(" " if found[1] else found[0])
                    offsets.extend(range(found.start(), found.start() + len(parts[-1])))
        return _straight("".join(parts)).rstrip(), offsets

    def _sentences(self, block: Span) -> Iterator[Sentence]:
        text, offsets = self._read(block)
        start, ends = 0, sentence_ends(f"{text} ")
        for number, stop in enumerate([*ends, len(text)]):
            opens = start > 0 or (self.language.is_prose and self.text[max(0, block[0] - 1) : block[0]] in "\n")
            wants_capital = opens and number < len(ends) and stop - start <= _LONGEST_SENTENCE
            while body := text[start : min(stop, start + _LONGEST_SENTENCE + 1)]:
                self._interrupt()
                if len(body) > _LONGEST_SENTENCE:
                    body = body[: body.rfind(", ") + 1 or max(body.rfind(" "), 0) or _LONGEST_SENTENCE]
                end = start + len(body)
                around = text[max(0, start - _CONTEXT_CHARACTERS) : start], text[end : end + _CONTEXT_CHARACTERS]
                own = offsets[start:end]
                yield Sentence(body, *around, own, list(self._words(body, own)), wants_capital)
                start = end

    def _words(self, text: str, offsets: Sequence[int]) -> Iterator[Span]:
        others, roles = Spans(found.span() for each in _NOT_WORDS for found in each.finditer(text)), self._roles.of
        for start, end in (found.span() for found in WORD.finditer(text)):
            first, last = offsets[start], offsets[end - 1] + 1
            # A word that touches a literal or a cut may be only a part of one.
            edges = [at for at in (first - 1, last) if 0 <= at < len(roles)]
            is_part = any(
                self.text[at].isalnum() or (roles[at] == Role.LITERAL and self.text[at] in "&;\\`{}") for at in edges
            )
            if roles.count(Role.PROSE, first, last) == end - start == last - first:
                yield from [] if is_part or others.cover(start) else [(start, end)]


def _straight(text: str) -> str:
    return text.replace("’", "'")
