"""How a language spells the small things that code leaves out. `{}` stands for a value."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
    null: str = "null"
    # For each way in which a value may fail: the test that it will not, and the test that it will.
    tests: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    length: str = ""
    fallback: str = ""  # for a missing `value`
    chaining: str = ""  # in place of the dot after a value that may be missing
    handler: str = ""
    # For what an error says, what may take the place of the value that it is about.
    casts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


_JAVASCRIPT = Idioms(
    conversions=("{}.length", "{}.toLowerCase()", "Math.abs({})", "Math.floor({})"),
    rarer_conversions=("{}.toUpperCase()", "{}.trim()", "[...{}]", "Number({})", "String({})", "await {}"),
    empty_values=("null", "0", '""', "[]"),
    length="{}.length",
    fallback="{value} ?? {otherwise}",
    chaining="?.",
    casts={"is not a function|is not iterable": ("(await {})", "String({})", "Array.from({})", "Object.values({})")},
)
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
        null="None",
        tests={
            "empty": ("{value}", "not {value}"),
            "key": ("{part} in {value}", "{part} not in {value}"),
            "member": ('hasattr({value}, "{part}")', 'not hasattr({value}, "{part}")'),
            "type": ("not isinstance({value}, {part})", "isinstance({value}, {part})"),
        },
        length="len({})",
        fallback="{value} or {otherwise}",
        handler="try:\n{guarded}\nexcept {error}:\n{step}{statement}",
        casts={
            r"concatenate str|and 'str'|expected str|(must be|expected) (a )?str|no attribute": ("str({})",),
            r"'str' and|and 'str'|(number|slices|integers?), not '?str|'str' object cannot|with 's'|of type 'str'": (
                "int({})",
                "float({})",
            ),
            r"'float' object cannot|not '?float|type 'float'|with base 10: '-?\d+\.": ("int({})", "float({})"),
            r"sequence item \d+: expected str": ("map(str, {})",),
            r"bytes": ("{}.decode()", "{}.encode()"),
            r"(map|filter|zip|set|generator|iterator|keys|values|items)' (has no len|object is not sub)|reversible"
            r"|concatenate list|changed size": ("list({})",),
            r"concatenate list|'list' and": ("[{}]",),
            r"unhashable|concatenate tuple": ("tuple({})",),
            r"not all arguments converted": ("({},)",),
            r"'int' object is not iterable": ("range({})",),
            r"'(list|str|tuple)' object cannot be interpreted|'int' and 'list'|'list' and 'int'": ("len({})",),
            r"to unpack": ("{}.items()", "enumerate({})"),
            r"method'|'function'": ("{}()",),
            r"'coroutine'": ("(await {})",),
        },
    ),
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "java": Idioms(
        tests={"empty": ("!{value}.isEmpty()", "{value}.isEmpty()")},
        length="{}.length",
        empty_values=("null", "0", '""', "false"),
    ),
    "go": Idioms(
        is_given="{} != nil",
        is_missing="{} == nil",
        guard="if {condition} {{\n{step}{statement}\n}}",
        choice="",
        empty_values=("nil", "0", '""'),
        null="nil",
        length="len({})",
    ),
    "rust": Idioms(
        is_given="{}.is_some()",
        is_missing="{}.is_none()",
        guard="if {condition} {{\n{step}{statement}\n}}",
        choice="",
        empty_values=("None", "0"),
        null="None",
        tests={"empty": ("!{value}.is_empty()", "{value}.is_empty()")},
        length="{}.len()",
    ),
    "ruby": Idioms(
        is_given="!{}.nil?",
        is_missing="{}.nil?",
        guard="if {condition}\n{step}{statement}\nend",
        empty_values=("nil", "0", '""', "[]"),
        null="nil",
        length="{}.length",
        fallback="{value} || {otherwise}",
    ),
}


def idioms_of(language: Language) -> Idioms:
    return _IDIOMS.get(language.name, Idioms())
