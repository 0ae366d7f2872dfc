"""Turns a test command's filter on names round, for runners that take no plug-in from outside."""

import re

_WORD = r"""(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+"""
# Node.js runs every test whose parent matches, and calls the parent of all <root>.
_JAVASCRIPT = (
    rf"(?<!\S)(-t|-g|--grep|--testNamePattern|--test-name-pattern)([= ]+)({_WORD})",
    r'\1\2"^(?!<root>|.*(?:"\3"))"',
)
_CARGO_VALUE = r"(?:-p|--package|--test|--bin|--features|--manifest-path)\s+\S+"
_BY_SUFFIX = {
    ".go": (r"(?<!\S)-run(?=[= ])", "-skip"),
    ".rs": (
        rf"(cargo\s+test(?:\s+(?:{_CARGO_VALUE}|--?\w\S*))*+)(?:\s+--)?\s+(\w[\w:]*)(?![\w:>])(?:\s+--(?!\S))?",
        r"\1 --no-fail-fast -- --skip \2",
    ),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"), _JAVASCRIPT),
}


def for_other_tests(command: str, suffix: str) -> str | None:
    """The command that runs what this one's filter leaves out, if it has one. `suffix` is that of the file on trial."""
    if suffix not in _BY_SUFFIX:
        return None
    turned, count = re.subn(*_BY_SUFFIX[suffix], command)
    return turned if count else None
