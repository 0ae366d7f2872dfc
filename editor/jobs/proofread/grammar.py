"""The guide's part in proofreading: it corrects the whole sentence, and gives its view of each change."""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lacuna.events import Edit
from lacuna.jobs.proofread.likeness import relation
from lacuna.model.types import Prompt, Search, Snapshot
from lacuna.text.changes import changed_words
from lacuna.text.document import Span, apply_edits
from lacuna.text.english import content_words

if TYPE_CHECKING:
    from lacuna.model.inference import Guidance

# The same for every sentence, so that it is read once.
_EXAMPLES = Prompt(
    "Each sentence is copied with its mistakes corrected. A correct sentence is copied exactly.\n\n"
    "Sentence: The boxes of old paper was moved, and nobody know where is they.\n"
    "Corrected: The boxes of old paper were moved, and nobody knows where they are.\n\n"
    "Sentence: It rained all week, so we stayed in and got a lot done.\n"
    "Corrected: It rained all week, so we stayed in and got a lot done.\n\n"
    "Sentence: However he have lived in small town since ten year and enjoy to walk there.\n"
    "Corrected: However, he has lived in a small town for ten years and enjoys walking there.\n\n"
    "Sentence:"
)
_MOST_WORDS = 4  # on either side of a change; more is a rewrite


@dataclass(frozen=True)
class Change:
    edit: Edit  # in the sentence's offsets
    kind: str  # "denoiser" for one that the denoiser made; of the guide's own, "grammar" or "wording"
    nats: float  # by which the guide prefers it to a copy

    def merit(self, margins: Mapping[str, float]) -> float:
        return self.nats - margins[self.kind]


def reviewed(
    guide: "Guidance", old: str, edits: Sequence[Edit], free: Sequence[Span]
) -> Generator[Snapshot, None, list[Change]]:
    """The denoiser's `edits` and the guide's own. It may change only the `free` words, and commas."""
    flat = re.sub(r"\s", " ", old)
    space = "" if flat.startswith(" ") else " "
    start = f"{space}{flat}\nCorrected:{space}"
    search = Search(most_tokens=2 * guide.count_tokens(flat) + 8, sources=(space + flat,))
    (drafts,) = yield from guide.draft(_EXAMPLES, [start], _line_end, search)
    proposed = changed_words(old, drafts[0].text) if drafts and drafts[0].end != "limit" else []
    by_result = {apply_edits(old, [e]): replace(e, origin="guide") for e in proposed if _may_make(e, old, free)}
    for edit in edits:
        result = apply_edits(old, [edit])
        by_result[result] = replace(edit, origin="both" if result in by_result else "denoiser")
    texts = []
    for edit in by_result.values():
        # Up to the end of the next word, by when the two have come together again.
        following = re.match(r"\w*\s*(?:\w+|\S)?", flat[edit.end :])
        tail = following[0] if following else ""
        tail += "\n" * (not flat[edit.end :].strip())
        texts += [start + flat[: edit.start] + text + tail for text in (edit.text, flat[edit.start : edit.end])]
    nats = [likelihood.between() for likelihood in guide.score(_EXAMPLES, texts)] if texts else []
    return [
        Change(edit, _kind(edit, old), new - copy)
        for edit, new, copy in zip(by_result.values(), nats[::2], nats[1::2], strict=True)
    ]


def accepted(changes: Sequence[Change], margins: Mapping[str, float]) -> list[Change]:
    """Of two that touch, the one that the guide prefers. Each mistake in a sentence makes another likelier."""
    kept: list[Change] = []
    waiting = sorted(changes, key=lambda change: -change.nats)
    while waiting:
        # Only what the guide prefers to a copy gains from the others.
        credit = len(kept) * margins["credit"]
        credited = (replace(each, nats=each.nats + credit) if each.nats > 0 else each for each in waiting)
        if not (best := next((each for each in credited if each.merit(margins) > 0), None)):
            break
        kept.append(best)
        waiting = [each for each in waiting if each.edit.start > best.edit.end or best.edit.start > each.edit.end]
    return sorted(kept, key=lambda change: change.edit.start)


def _line_end(start: str, text: str) -> int | None:
    return text.index("\n") if "\n" in text else None


def _kind(edit: Edit, old: str) -> str:
    """Grammar changes only small words, word order and the forms of words."""
    if edit.origin != "guide":
        return "denoiser"
    before, after = (re.findall(r"\w+", text.lower()) for text in (old[edit.start : edit.end], edit.text))
    unmatched = (
        word
        for own, others in ((before, after), (after, before))
        for word in own
        if content_words(word) and not any(word == other or relation(word, other) == "form" for other in others)
    )
    return "wording" if before == after or any(unmatched) else "grammar"


def _may_make(edit: Edit, old: str, free: Sequence[Span]) -> bool:
    own = old[edit.start : edit.end]
    words = [(edit.start + word.start(), edit.start + word.end()) for word in re.finditer(r"[\w'’]+", own)]
    is_plain = all(re.fullmatch(r"(?:[^\W\d_]|[ ,'’])*", text) for text in (own, edit.text))
    # An insertion must stand beside a word that may change, and not inside code or a link.
    is_beside = any(start - 2 <= edit.end and edit.start <= end + 2 for start, end in free)
    is_small = max(len(words), len(edit.text.split())) <= _MOST_WORDS
    return is_plain and is_small and is_beside and all(word in free for word in words)
