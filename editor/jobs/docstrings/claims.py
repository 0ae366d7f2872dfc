"""Whether a description says something, and only what its code bears out."""

import re
from collections.abc import Set

from lacuna.jobs.docstrings.request import STUBS, calls_of, owner_of
from lacuna.languages.outline import Outline
from lacuna.languages.record import Definition
from lacuna.model.types import Likelihood
from lacuna.text.english import content_words

# Numbers, and names as a program spells them.
_LITERAL = re.compile(r"(?<![\w-])\d+(?:\.\d+)?\b|(?<=-)\d+\b|\b\w+_\w+|\b\w*[a-z][A-Z]\w*|(?<=[`'])\w+(?=[`'])")
_OBVIOUS, _TRUTH_VALUES = {"0", "1"}, content_words("true false")
_FIRST_WORD_NATS = 2.5  # which only choose among ways to open
_OWN_WORDS = 3  # from which a summary explains its name, though the code has none of them


class Facts:
    """What the tree knows of one definition."""

    def __init__(self, outline: Outline, definition: Definition, shown: str) -> None:
        self._definition, body = definition, (definition.header_end, definition.span[1])
        self._code = "\n".join([shown, outline.code[slice(*definition.span)], *calls_of(outline, definition)])
        self._owner = owner.name if (owner := owner_of(outline, definition)) else ""
        self._name = _words(definition.name)
        header = outline.code[owner.span[0] : owner.header_end] if owner else ""
        self._named = self._name | _words(f"{self._owner} {header.partition(self._owner or ' ')[0]}")
        self._parameters = [_words(it.name) for it in definition.parameters]
        used = (it.text for it in outline.lexemes(body) if it.kind in ("identifier", "string"))
        self._used = _words(" ".join([*used, *(it.type for it in definition.parameters)])).difference(*self._parameters)
        self._statements = _words(outline.code[slice(*body)])

    def repeats_name(self, summary: str, *, is_strict: bool = True) -> bool:
        """It spells the name out, and adds nothing from the body and next to nothing of its own."""
        said, named = _words(summary), self._named
        if not _beyond(said, named) and not re.search(r"\b\d", summary):
            return True
        # A constructor is known by its class.
        names_class = bool(self._owner) and self._owner in summary
        names_itself = bool(self._name) and not _beyond(self._name, said)
        if not (names_class or names_itself):
            return False
        # The first word is a verb such as "Returns", whatever the code does.
        new = _beyond(_words(summary.strip().partition(" ")[2]), named)
        parameters = sum(_beyond(new, own) != new for own in self._parameters)
        own = _beyond(new, set[str]().union(_TRUTH_VALUES, *self._parameters))
        is_grounded = parameters > 1 or _beyond(own, self._used) != own
        return not is_grounded and len(own) < (_OWN_WORDS if is_strict or (names_class and names_itself) else 1)

    def repeats_entry(self, description: str, name: str) -> bool:
        new = _beyond(said := _words(description), _words(name))
        return not new or (new != said and len(new) == 1 and bool(_beyond(new, _words(self._code))))

    def doubt_about(self, description: str, entry: str | None) -> str | None:
        """What speaks against it, to follow "it". A summary has no `entry`, and that of the result has no name."""
        definition, known = self._definition, self._code.lower()
        if lacking := [it for it in _LITERAL.findall(description) if it not in _OBVIOUS and it.lower() not in known]:
            return f"mentions {lacking[0]}, which is not in the code"
        if entry is None and is_about_result(description) and definition.result_type and not definition.gives:
            return "speaks of a result, and there is none"
        needed = [it.name for it in definition.parameters if not (it.is_optional or "optional" in it.type.lower())]
        if "optional" in description.lower() and entry in needed:
            return f"calls {entry} optional, though it must be given"
        # A model describes what the name promises, whatever the body.
        if definition.stub and entry not in definition.raises:
            admission = _words(STUBS[definition.stub].split()[-1]) | _beyond(self._statements, self._name)
            if _words(description).isdisjoint(admission.difference(*self._parameters)):
                return f"does not say that the code {STUBS[definition.stub]}"
        return None

    def invented_nats(self, description: str, likelihood: Likelihood) -> float:
        """How unsure the guide was of the words that the code lacks. What it makes up could have been otherwise."""
        known, words = _words(self._code), re.finditer(r"\w+", description)
        new = (word for word in words if _beyond(_words(word[0]), known))
        return sum(max(0.0, -likelihood.between(*it.span()) - _FIRST_WORD_NATS * (not it.start())) for it in new)


def is_about_result(summary: str) -> bool:
    """It opens with the code's own keyword."""
    return summary.lower().startswith(("return", "yield"))


def is_unclosed(description: str) -> bool:
    is_open = description.count("(") != description.count(")") or description.count("`") % 2 == 1
    return is_open or description.endswith(tuple(",:;-"))


def _words(text: str) -> set[str]:
    return content_words(re.sub(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text))


def _beyond(words: Set[str], others: Set[str]) -> set[str]:
    """Code abbreviates, so "obj" is "object"."""
    return {word for word in words if not any(word.startswith(it) or it.startswith(word) for it in others)}
