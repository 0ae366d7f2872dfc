"""Whether a description says something, and only what its code bears out."""

import re

from lacuna.languages.record import Parameter
from lacuna.text.english import content_words

_FILLER = content_words(
    "value parameter argument given input object variable specified provided passed used use function method result "
    "return instance description todo"
)
# Words that are checked against the code: numbers, and names as a program spells them.
_LITERAL = re.compile(r"(?<![\w-])\d+(?:\.\d+)?\b|(?<=-)\d+\b|\b\w+_\w+|\b\w*[a-z][A-Z]\w*|(?<=[`'])\w+(?=[`'])")
_NEVER_LAST = {"the", "a", "an", "of", "and", "or", "that", "is", "its", "if", "as"}
_OBVIOUS = {"0", "1"}
# A claim, and what the code must hold for it.
_NEEDS = {
    r"\bprints?\b": r"(?i)print|write|log|echo|puts|warn",
    r"\b(raises?|throws?)\b": r"raise|throw|assert|panic",
    r"\brecursive": r"(?s)\b(\w+)\(.*\b\1\(",
    r"\brandom": r"(?i)rand|secret|uuid|shuffle|choice|temp",
    r"\bsort": r"(?i)sort|heap|bisect|[<>]|order",
}


def is_supported(description: str, code: str) -> bool:
    known = code.lower()
    if any(word.lower() not in known for word in set(_LITERAL.findall(description)) - _OBVIOUS):
        return False
    return all(re.search(need, code) for claim, need in _NEEDS.items() if re.search(claim, description, re.IGNORECASE))


def is_informative(description: str, name: str) -> bool:
    """It has to say more than the name does."""
    return bool(content_words(description) - _FILLER - content_words(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)))


def misstates_default(description: str, parameter: Parameter) -> bool:
    if stated := re.search(r"(?i)\bdefaults? (?:to|is|value is) ['`]?([\w.-]*\w)", description):
        return stated[1].lower() not in parameter.default.lower()
    return not parameter.is_optional and "optional" in description.lower()


def dangles(description: str) -> bool:
    """Whether it ends where no sentence can."""
    return description.endswith(tuple(",:;(-")) or description.lower().rpartition(" ")[2] in _NEVER_LAST
