"""Languages that have a lexer here, and no grammar."""

import re
from collections.abc import Callable, Iterator

from lacuna.languages.record import Language
from lacuna.text.document import Span


def _scanner(pattern: str) -> Callable[[str], Iterator[Span]]:
    return lambda code: (it.span("comment") for it in re.finditer(pattern, code) if it["comment"])


# Many programs take a # after a value for a part of it.
_WHOLE_LINES = _scanner(r"(?m)^ *(?P<comment>[#;].*)")
# What a Makefile defines is text, to be written somewhere.
_OUTSIDE_DEFINITIONS = _scanner(r"(?m)^(?:\w+ )?define (?s:.*?)(?:^endef|\Z)|\\.|(?P<comment>#.*)")

LEXED = (
    Language("html", "HTML", signs=(r"</?(!DOCTYPE|!doctype|html|head|body|div|span|p|ul|li|a|h\d|script|table)[ >]",)),
    Language("xml", "XML"),
    Language("css", "CSS", signs=(r"[a-z-]+: [^;=]+;$|[.#][\w-]+.*\{$",)),
    Language("json", "JSON", is_data=True, signs=(r'[{\[]?\s*"[^"]+": ',)),
    Language("yaml", "YAML", comment="#", signs=(r"(- )?[a-z_][\w-]*:( \S*[^\s;,.])?$",)),
    Language("make", comment="#", prefers_tabs=True, scan_comments=_OUTSIDE_DEFINITIONS),
    *(Language(name, comment="#", scan_comments=_WHOLE_LINES) for name in ("ini", "systemd", "desktop")),
    *(Language(name, comment="#") for name in ("perl", "toml", "splus", "julia", "elixir")),
    *(Language(name, comment="--") for name in ("lua", "haskell")),
)
