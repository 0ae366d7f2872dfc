"""How a language spells the small things that code leaves out. `{}` stands for a value."""

from dataclasses import dataclass

from lacuna.languages.record import Language


@dataclass(frozen=True)
class Idioms:
    conversions: tuple[str, ...] = ()
    rarer_conversions: tuple[str, ...] = ()
    negation: str = "!{}"
    both: str = "&&"
    either: str = "||"
    is_given: str = "{} != null"
    is_missing: str = "{} == null"
    guard: str = "if ({condition}) {{\n{step}{statement}\n}}"
    choice: str = "{condition} ? {value} : {otherwise}"
    empty_values: tuple[str, ...] = ("null", "0", '""')
    named_argument: str = "{0}"
    lookup: str = ""  # of a key that may be missing


_IDIOMS = {
    "python": Idioms(
        conversions=(
            *("{}.lower()", "{}.strip()", "{}.copy()", "{}[::-1]"),
            *("abs({})", "len({})", "set({})", "sorted({})", "int({})", "str({})"),
        ),
        rarer_conversions=("{}.upper()", "list({})", "tuple({})", "dict({})", "float({})", "bool({})", "max({}, 0)"),
        negation="not {}",
        both="and",
        either="or",
        is_given="{} is not None",
        is_missing="{} is None",
        guard="if {condition}:\n{step}{statement}",
        choice="{value} if {condition} else {otherwise}",
        empty_values=("None", "0", '""', "[]"),
        named_argument="{0}={0}",
        lookup=".get({})",
    ),
    "javascript": Idioms(
        conversions=("{}.length", "{}.toLowerCase()", "Math.abs({})", "Math.floor({})"),
        rarer_conversions=("{}.toUpperCase()", "{}.trim()", "[...{}]", "Number({})", "String({})", "await {}"),
    ),
}


def idioms_of(language: Language) -> Idioms:
    return _IDIOMS.get(language.name, Idioms())
