"""The guide's part in proofreading: it corrects the whole sentence, and gives its view of each change."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from lacuna.events import Edit
from lacuna.jobs.proofread.corrections import Corrections
from lacuna.jobs.proofread.likeness import relation
from lacuna.jobs.prose import WORD
from lacuna.jobs.scoring import Proposal
from lacuna.model.types import Prompt, SamplingParams, Snapshot, Task
from lacuna.text.changes import changed_words
from lacuna.text.document import Span
from lacuna.text.english import content_words, is_word

if TYPE_CHECKING:
    from lacuna.model.inference import Causal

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
_MOST_KEYSTROKES = 3


def reviewed(
    guide: "Causal", old: str, slips: Sequence[Proposal], corrections: Corrections
) -> Generator[Snapshot, None, list[Proposal]]:
    """The denoiser's `slips` and the guide's own, each weighed by the guide."""
    space = "" if old.startswith(" ") else " "
    start = f"{space}{old}\nCorrected:{space}"
    # The denoiser has had its say in the slips, so this is the guide's reading alone.
    task = Task("", "", "again", old=old, prompt=_EXAMPLES, opening=start, longest=2 * len(old) + 32)
    (drafts,) = yield from guide.write([task], SamplingParams())
    by_result = {slip.applied_to(old): slip for slip in slips}
    for edit in changed_words(old, drafts[0].text) if drafts and drafts[0].is_whole else []:
        for slip in _slips(edit, old, corrections):
            known = by_result.setdefault(slip.applied_to(old), slip)
            known.origin = "guide" if known is slip else "both"
    texts = []
    for edit in (slip.edits[0] for slip in by_result.values()):
        # Up to the end of the next word, by when the two have come together again.
        following = re.match(r"\w*\s*(?:\w+|\S)?", old[edit.end :])
        tail = following[0] if following else ""
        tail += "\n" * (not old[edit.end :].strip())
        texts += [start + old[: edit.start] + text + tail for text in (edit.text, old[edit.start : edit.end])]
    nats = [likelihood.between() for likelihood in guide.score(_EXAMPLES, texts)] if texts else []
    for slip, new, copy in zip(by_result.values(), nats[::2], nats[1::2], strict=True):
        slip.features["guide"] = new - copy
    return list(by_result.values())


def _slips(edit: Edit, old: str, corrections: Corrections) -> Iterator[Proposal]:
    """A word that the dictionary lacks may only be spelled anew."""
    own = old[edit.start : edit.end]
    for start, end in (word for word in corrections.unknown if edit.start <= word[0] < edit.end):
        typed, written = old[start:end], [word.removesuffix("'s") for word in WORD.findall(edit.text)]
        others = [*(" ".join(pair) for pair in pairwise(written) if "".join(pair) == typed), *filter(is_word, written)]
        best = min(others, key=lambda other: OSA.distance(typed, other), default="")
        if best and best[0].isupper() == typed[0].isupper() and OSA.distance(typed, best) <= _MOST_KEYSTROKES:
            yield corrections.respelled((start, end), best)
    if _may_make(edit, old, corrections.free) and not (_contracts(own, edit.text) or _contracts(edit.text, own)):
        yield Proposal((edit,), _kind(own, edit.text))


def _kind(old: str, new: str) -> str:
    """Grammar changes only small words, word order and the forms of words."""
    if old.lower() == new.lower():
        return "capital"
    for mark, kind in (("'", "apostrophe"), (",", "comma"), (" ", "confusion")):
        if old.replace(mark, "").split() == new.replace(mark, "").split():
            return kind
    if old.isalpha() and new.isalpha() and (alike := relation(old.lower(), new.lower())) and alike != "choice":
        return alike
    before, after = (text.lower().replace("'", " ").replace(",", " ").split() for text in (old, new))
    unmatched = (
        word
        for own, others in ((before, after), (after, before))
        for word in own
        if content_words(word) and not any(word == other or relation(word, other) == "form" for other in others)
    )
    return "wording" if any(unmatched) else "grammar"


def _contracts(long: str, short: str) -> bool:
    """Whether to write "I am" or "I'm" is the writer's choice."""
    long, short = long.strip(), short.strip()
    return "'" in short and "'" not in long and len(long) > len(short) and (long[0], long[-1]) == (short[0], short[-1])


def _may_make(edit: Edit, old: str, free: Sequence[Span]) -> bool:
    words = [word.span() for word in WORD.finditer(old, edit.start, edit.end)]
    is_plain = not WORD.sub("", old[edit.start : edit.end] + " " + edit.text.replace("s'", "s")).strip(" ,")
    # An insertion must stand beside a word that may change, and not inside code or a link.
    is_beside = any(start - 2 <= edit.end and edit.start <= end + 2 for start, end in free)
    is_small = max(len(words), len(edit.text.split())) <= _MOST_WORDS
    return is_plain and is_small and is_beside and all(word in free for word in words)
