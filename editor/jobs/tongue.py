"""Warns when prose is in a language that the model has not learnt."""

import re

from editor.jobs.proofread.likeness import is_word
from editor.jobs.run import Run
from editor.markers import MARKER

_SAMPLE_CHARACTERS = 1000
_LEAST_WORDS = 5
_ENGLISH = set(
    "the of and to is was that it for with he she they you we his her at be this have had has from not but or by "  # noqa: SIM905
    "are were been would will there their what which when who my your our out up into about him them".split()
)


def note_other_language(run: Run, offset: int) -> None:
    if run.denoiser.vocabulary.is_only_english and not reads_as_english(run.request.text, offset):
        run.notes.append(
            "This text does not read as English, which is all that this model knows; "
            "use a multilingual one, such as --model FacebookAI/xlm-roberta-base."
        )


def reads_as_english(text: str, offset: int) -> bool:
    """Foreign text lacks both English function words and words from the dictionary."""
    text = MARKER.sub(" ", text[max(0, offset - _SAMPLE_CHARACTERS) : offset + _SAMPLE_CHARACTERS])
    words = re.findall(r"[^\W\d_]+", text)
    letters = "".join(words)
    if sum(ord(letter) >= 0x370 for letter in letters) > len(letters) / 2:
        return False
    if len(words) < _LEAST_WORDS or sum(word.lower() in _ENGLISH for word in words) >= len(words) / 8:
        return True
    plain = [word for word in words if word.islower() and len(word) > 3] or words
    return sum(map(is_word, plain)) > len(plain) * 0.6
