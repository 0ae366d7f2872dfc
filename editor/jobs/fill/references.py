"""What the models read of other files: the parts that bear most on a gap, within a budget of their own."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Annotated, NotRequired

from pydantic import StringConstraints, with_config
from typing_extensions import TypedDict

from lacuna.languages import Language
from lacuna.languages.detection import detect_language
from lacuna.languages.interface import CONSTRUCTORS, Entry, interface_of
from lacuna.languages.outline import Outline
from lacuna.model.surroundings import Surroundings
from lacuna.text.document import Spans
from lacuna.text.whitespace import normalized

MOST_FILES, LONGEST_FILE = 32, 200_000
BUDGET_TOKENS = 192

_NEAR_CHARACTERS = 400
_LONGEST_PASSAGE = 400
_MOST_WEIGHED = 60


@with_config(strict=True, extra="forbid")
class OtherFile(TypedDict):
    text: Annotated[str, StringConstraints(max_length=LONGEST_FILE)]
    filename: NotRequired[Annotated[str, StringConstraints(max_length=4096)] | None]


class References:
    def __init__(self, files: Sequence[OtherFile], document: str, language: Language) -> None:
        self._language = language
        self._files = [(PurePath(file.get("filename") or "").name, normalized(file["text"]).strip()) for file in files]
        outline = Outline(document if files else "", language)
        imports, modules = Spans(outline.spans("import")), Spans(outline.spans("module"))
        # Not the module that a name is taken from, whose other names are out of reach.
        names = [(document[a:b], imports.cover(a)) for a, b in outline.spans("identifier") if not modules.cover(a)]
        self._imported, self._used = ({name for name, own in names if own is wanted} for wanted in (True, False))
        self._calls = Counter(outline.texts("call"))

    def for_gap(self, place: Surroundings, count_tokens: Callable[[str], int]) -> str:
        whole = "".join(self._section(name, [text]) for name, text in self._files if text)
        if len(whole) < 8 * BUDGET_TOKENS and count_tokens(whole) <= BUDGET_TOKENS:
            return whole
        entries = [(number, entry) for number in range(len(self._files)) for entry in self._entries(number)]
        return self._chosen(entries, place, count_tokens)

    def for_imports(self, names: Sequence[str], place: Surroundings, count_tokens: Callable[[str], int]) -> str:
        """Only what these imported names define: a function, a class with its constructor, or a module."""
        entries, left = list[tuple[int, Entry]](), set(names)
        for number, (filename, text) in enumerate(self._files):
            if (stem := PurePath(filename).stem) in left or any(name in text for name in left):
                own = [it for it in self._entries(number) if not it.owner and (it.name in left or stem in left)]
                makers = [it for it in self._entries(number) if it.name in CONSTRUCTORS and it.owner in own]
                entries += [(number, it) for it in self._entries(number) if it in own or it in makers]
                left -= {stem, *(it.name for it in own)}
        return self._chosen(entries, place, count_tokens) if entries else ""

    def _chosen(
        self, entries: Sequence[tuple[int, Entry]], place: Surroundings, count_tokens: Callable[[str], int]
    ) -> str:
        relevance = self._relevance(place, [entry for _, entry in entries])
        # Of equals the later goes first, since a plug-in sends its newest chunk last.
        ranked = sorted(entries, key=lambda each: relevance(*each))[::-1][:_MOST_WEIGHED]
        places = {each: place for place, each in enumerate(entries)}
        chosen: list[tuple[int, Entry]] = []
        text = ""
        for number, entry in ranked:
            more = list(dict.fromkeys([*chosen, *((number, each) for each in (entry.owner, entry) if each)]))
            if count_tokens(longer := self._joined(more, places)) <= BUDGET_TOKENS:
                chosen, text = more, longer
        return text

    def _joined(self, chosen: Sequence[tuple[int, Entry]], places: Mapping[tuple[int, Entry], int]) -> str:
        """The file that was chosen first stands nearest the document. Each keeps its own order."""
        ordered = sorted(chosen, key=places.__getitem__)
        return "".join(
            self._section(self._files[number][0], [entry.text for own, entry in ordered if own == number])
            for number in reversed(dict(chosen))
        )

    def _entries(self, number: int) -> Sequence[Entry]:
        """A file without definitions, or a chunk of one, is read as passages."""
        name, text = self._files[number]
        language = detect_language(text, name) if name else self._language
        passages = re.finditer(
            rf"(?s)\S.{{0,{_LONGEST_PASSAGE}}}?(?:(?=\n\n)|\Z)|\S.{{0,{_LONGEST_PASSAGE}}}(?=\s)", text
        )
        return interface_of(text, language) or [Entry("", passage[0]) for passage in passages]

    def _relevance(self, place: Surroundings, entries: Sequence[Entry]) -> Callable[[int, Entry], float]:
        nearby = place.before[-_NEAR_CHARACTERS:] + " " + place.after[: _NEAR_CHARACTERS // 2]
        outline = Outline(f"{place.before}x{place.after}", self._language)
        called_near, near_words = set(outline.texts("call")), set(_words(nearby))
        words = {entry: set(_words(entry.text)) for entry in entries}
        spread = Counter(word for own in words.values() for word in own)

        def relevance(number: int, entry: Entry) -> float:
            own = set(_words(entry.name))
            merit = sum(1 / math.sqrt(spread[word] * (4 + len(words[entry]))) for word in words[entry] & near_words)
            merit += 2 * len(own & near_words) / (1 + len(own)) + 0.5 * math.log1p(self._calls[entry.name])
            if entry.owner:
                is_constructor = entry.name in CONSTRUCTORS
                return relevance(number, entry.owner) - 0.01 if is_constructor else min(merit, 2.0) - 1
            merit += (entry.name in called_near) - (not entry.is_callable)
            # What is imported and used nowhere is most likely what the gap is for.
            if entry.name in self._imported:
                return merit + 2 + 3 * (entry.name not in self._used)
            module = PurePath(self._files[number][0]).stem
            is_at_hand = module in self._imported and not entry.name.startswith("_")
            return merit + (1 + (module not in self._used) if is_at_hand else -1)

        return relevance

    def _section(self, name: str, texts: Sequence[str]) -> str:
        title = f"{self._language.comment} {name}\n" * bool(name and not self._language.is_prose)
        return title + "\n".join(texts) + "\n\n"


def _words(text: str) -> Iterator[str]:
    return (word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text))
