"""What an instruction asks for, by its whole words. "Keep the numbers" and "do not round" ask for nothing."""

import re

from lacuna.text.english import stem_of

NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|none|nothing|nobody|nowhere|neither|nor|without|cannot)\b|n['’]t\b"
    r"|\b(?:do|does|did|is|are|was|were|has|have|had|ca|wo|[cw]ould|should)nt\b"
)
# Any form of any of these phrases will do.
MORE = ("longer", "lengthen", "expand", "elaborate", "detail", "continue", "add", "say more", "tell more", "write more")
SHORTER = (
    *("shorter", "shorten", "it short", "concise", "brief", "condense"),
    *("summary", "summarise", "summarize", "a title", "headline"),
)
REMOVAL = ("remove", "delete", "drop", "cut", "trim", "strip", "omit")
ARITHMETIC = ("double", "halve", "triple", "round", "multiply", "recalculate", "metric", "imperial")
OTHER_NAMES = ("first person", "second person", "third person", "pronoun", "anonymise", "anonymize", "anonymous")
OTHER_SENSE = ("negate", "opposite", "affirmative", "it negative", "it positive", "reverse the meaning")
OTHER_SIGNATURE = ("name", "rename", "camelcase", "snake_case", "parameter", "argument", "signature", "class", "inline")
CORRECTION = ("spelling", "typo", "grammar", "punctuation", "capital", "tense", "contraction", *OTHER_NAMES[:3])
HANDLING = (
    *("error", "exception", "catch", "try", "except", "handle", "fail", "safe", "robust", "finally"),
    *("retry", "crash", "invalid", "bug", "missing", "raise", "throw"),
)
STRINGS = (
    *("message", "text", "word", "label", "log", "error", "key", "the string", "translate", "spelling", "typo"),
    *("grammar", "uppercase", "lowercase", "regex", "pattern", "query", "bug", "rename"),
)
WORDING = ("comment", "docstring", "jsdoc", "javadoc", "document", "explain", "todo")
LAYOUT = ("format", "reformat", "indent", "quote", "semicolon", "space", "parentheses", "line", "style", "tidy", "pep8")
# What frees each kind of text that is otherwise kept letter for letter.
ABOUT: dict[str, tuple[str, ...]] = {"link": ("link", "url"), "label": ("label", "quote", "quotation")}
ABOUT |= dict.fromkeys(("block", "code"), ("block", "code", "command")) | {"script": ("translate", "transliterate")}
_KEEPING = {"keep", "preserv", "retain", "except"}
_PLACE = re.compile(r"\b(?:before|after|when) \w+ing\b[^.,;]*")  # "log it before deleting it" asks for no removal


def clauses_in(text: str) -> list[str]:
    return re.split(r"[.,;:!?](?!\w)|\n\n|\b(?:and|but|so|if|because|while)\b|\b(?=without\b|keeping\b|except\b)", text)


def asks(instruction: str, *phrases: str) -> bool:
    return any(f" {_stems(phrase)} " in f" {_stems(wish)} " for wish in _wishes(instruction) for phrase in phrases)


def asks_only(instruction: str, *phrases: str) -> bool:
    return {asks(wish, *phrases) for wish in _wishes(instruction)} == {True}


def _wishes(instruction: str) -> list[str]:
    clauses = (it for it in clauses_in(_PLACE.sub("", instruction)) if it.strip() and not NEGATION.search(it))
    return [it for it in clauses if _KEEPING.isdisjoint(_stems(it).split())]


def _stems(text: str) -> str:
    return " ".join(stem_of(word.strip("\"'“”‘’`()$£€%").replace(",", "")) for word in text.split())
