"""Whether a description says something, and only what its code bears out."""

import re

from lacuna.languages.record import Parameter
from lacuna.model.types import Likelihood
from lacuna.text.english import content_words

_FILLER = content_words(
    "value parameter argument given input object variable specified provided passed used use function method result "
    "return instance description todo class constructor initialize new"
)
# Words that are checked against the code: numbers, units, and names as a program spells them.
_LITERAL = re.compile(
    r"(?<![\w-])\d+(?:\.\d+)?\b|(?<=-)\d+\b|\b\w+_\w+|\b\w*[a-z][A-Z]\w*|(?<=[`'])\w+(?=[`'])"
    r"|\b(?:sec(?=onds)|min(?=utes)|hour|milli|pixel|percent|(?:in|ex)clusive)"
)
_NEVER_LAST = {"the", "a", "an", "of", "and", "or", "that", "is", "its", "if", "as"}
_OBVIOUS = {"0", "1"}
# A claim, and what the code must hold for it.
_NEEDS = {
    r"\bprints?\b": r"(?i)print|write|log|echo|puts|warn",
    r"\b(raises?|throws?)\b": r"raise|throw|assert|panic",
    r"\brecursive": r"(?s)\b(\w+)\(.*\b\1\(",
    r"\brandom": r"(?i)rand|secret|uuid|shuffle|choice|temp",
    r"\bsort": r"(?i)sort|heap|bisect|[<>]|order",
    r"\bempty\b": r"(?i)empty|len|size|count|clear|\bnot \w|![\w(]|\"\"|''|\[\]|\{\}|\(\)[,)]",
    r"\breturns? an? (list|array)\b": r"(?i)list|array|vec|slice|split|sorted|[^\w\])]\[|\[\]",
    r"\breturns? a dict": r"(?i)dict|map|\{",
    r"\breturns? a tuple": r"(?i)tuple|return .*,",
}
_ADMISSIONS = {"empty": r"nothing|no-op|ignor|discard", "raising": r"rais|throw|error|not (support|allow)|unsupport"}


def hides_stub(summary: str, stub: str) -> bool:
    """The guide describes what the name promises, whatever the body, and makes up a condition."""
    return bool(stub) and (not re.search(_ADMISSIONS[stub], summary, re.IGNORECASE) or " if " in summary)


def is_supported(description: str, code: str) -> bool:
    known = code.lower()
    if any(word.lower() not in known for word in set(_LITERAL.findall(description)) - _OBVIOUS):
        return False
    return all(re.search(need, code) for claim, need in _NEEDS.items() if re.search(claim, description, re.IGNORECASE))


def invented_nats(description: str, likelihood: Likelihood, code: str) -> float:
    """How unsure the guide was of the words that the code lacks. What it makes up, it could have made up otherwise."""
    known = _FILLER | content_words(_spaced(code))
    new = (word for word in re.finditer(r"\w+", description) if content_words(_spaced(word[0])) - known)
    return -sum(likelihood.between(*word.span()) for word in new)


def is_informative(description: str, name: str) -> bool:
    """It has to say more than the name does."""
    return bool(content_words(_spaced(description)) - _FILLER - content_words(_spaced(name)))


def asks_another_question(summary: str, name: str) -> bool:
    """A test that shares no word with its name is mostly of one part of the condition, or of its opposite."""
    is_test = re.match(r"(?i)(returns? \W?true\W?|checks?|determines?|tests?) (if|whether)\b", summary)
    own = content_words(_spaced(name)) - _FILLER
    is_named = any(stem[:4] == word[:4] for stem in own for word in content_words(_spaced(summary)))
    return bool(is_test and own) and not (is_named or name.startswith("__"))


def misstates_default(description: str, parameter: Parameter) -> bool:
    if stated := re.search(r"(?i)\bdefaults? (?:to|is|value is) ['`]?([\w.-]*\w)", description):
        return stated[1].lower() not in parameter.default.lower()
    return not parameter.is_optional and "optional" in description.lower()


def promises_result(summary: str) -> bool:
    return bool(re.match(r"(?i)(returns?|yields?|(checks?|determines?|tests?) (if|whether))\b", summary))


def dangles(description: str) -> bool:
    """Whether it ends where no sentence can."""
    is_open = description.count("(") != description.count(")") or description.count("`") % 2 == 1
    return is_open or description.endswith(tuple(",:;-")) or description.lower().rpartition(" ")[2] in _NEVER_LAST


def _spaced(names: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", names)
