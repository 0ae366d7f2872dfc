"""The prose of LaTeX. A macro or an environment that is not known to hold prose is left alone."""

import re
from collections.abc import Iterable
from typing import Any

from pylatexenc.latexwalker import LatexCharsNode, LatexEnvironmentNode, LatexGroupNode, LatexMacroNode, LatexWalker

from lacuna.events import Edit
from lacuna.languages.markup.roles import Role, Roles
from lacuna.model.types import Interrupt
from lacuna.text.document import Span, Spans, apply_edits

_STYLES = {"emph", "textbf", "textit", "textsl", "textsc", "textrm", "textsf", "underline", "enquote", "mbox"}
_HEADINGS = {
    *("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"),
    *("title", "caption", "footnote", "frametitle"),
}
_ENVIRONMENTS = {
    *("document", "abstract", "itemize", "enumerate", "description", "quote", "quotation", "center", "flushleft"),
    *("figure", "table", "frame", "minipage", "theorem", "lemma", "proposition", "corollary", "definition"),
    *("proof", "remark", "example"),
}
# A group that starts with any other macro may be code, as {\ttfamily ...} is.
_DECLARATIONS = {
    *("bf", "it", "em", "sl", "sc", "rm", "sf", "bfseries", "itshape", "slshape", "scshape", "normalfont", "color"),
    *("tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "Large", "LARGE", "huge", "Huge"),
    *("centering", "raggedright", "raggedleft", "noindent", *_STYLES, *_HEADINGS),
}
_GROUP = r"\{(?:[^{}\n]|\{[^{}\n]*\})*+\}"
# TeX may read these character by character, so that a $ or a % in one means nothing. The rest take no braces.
_VERBATIM = re.compile(
    r"(?s)\\[\\%]|%[^\n]*"
    rf"|(?P<block>\\begin\{{(?!(?:{'|'.join(_ENVIRONMENTS)})\*?\}})(?P<name>[^{{}}]*)\}}.*?(?:\\end\{{(?P=name)\}}|\Z)"
    r"|\\makeatletter.*?(?:\\makeatother|\Z)|\\ExplSyntaxOn.*?(?:\\ExplSyntaxOff|\Z)|\\iffalse\b.*?(?:\\fi\b|\Z)"
    r"|\\endinput\b.*|\\tikz\b *(?:\[[^\[\]]*\])? *\\[^;]*;?)"
    r"|(?P<inline>\\(?:[vV]erb\*?|lstinline|mint(?:inline)?|path|url|href)(?![a-zA-Z])(?:\[[^\[\]\n]*\])?"
    rf"(?:(?:\{{\w+\}})?(?P<mark>[|!+/@=#\"])[^\n]*?(?P=mark)|{_GROUP})"
    r"|\\(?:[gex]?def|let)(?![a-zA-Z])[^{\n]*|\\(?:input|[hv]skip|kern|[hv]rule|[hv]box)(?![a-zA-Z]) +[^{\\\n]+)"
    r"|\\verb(?P<other>[^\w\s])[^\n]*?(?P=other)"
)
_SHORT_VERBATIM = re.compile(r"\\(?:MakeShortVerb|DefineShortVerb|lstMakeShortInline)\*?(?:\[[^\]]*\])?\{?\\?(\S)")
# Arguments may stand on lines of their own, or after an equals sign.
_OPTIONS = re.compile(r"\*?(?:[ =]*+\n? *+(?:\[[^\]]*+\]?|<[\d+,-]+>))*")


def latex_roles(text: str, interrupt: Interrupt) -> Roles:
    roles, spans = Roles(len(text)), _verbatim(text)
    masked = apply_edits(text, [Edit(a, b, "\\" + "x" * (b - a - 3) + "{}", 0.0) for a, b in Spans(spans)])

    def read(nodes: Iterable[Any]) -> None:
        # A macro that the parser does not know is followed by its arguments as if they were text.
        arguments_at, macro, is_in_options = -1, "", False
        for node in nodes:
            interrupt()
            start, end = node.pos, node.pos + node.len
            if is_in_options and not (isinstance(node, LatexCharsNode) and "]" in node.chars):
                roles.set(start, end, _role_of(macro))
            elif isinstance(node, LatexMacroNode):
                macro = node.macroname
                roles.set(start, end, _role_of(macro))
                arguments = [each for each in getattr(node.nodeargd, "argnlist", ()) if each]
                if arguments and isinstance(arguments[-1], LatexGroupNode) and macro in _STYLES | _HEADINGS:
                    read(arguments[-1].nodelist)
                roles.headings += [(start, end)] * (macro in _HEADINGS and macro != "footnote")
                arguments_at = end
            elif isinstance(node, LatexGroupNode):
                is_argument, opener = start == arguments_at, re.compile(r"\{\s*\\([a-zA-Z]+)").match(masked, start)
                roles.set(start, end, _role_of(macro) if is_argument else Role.MARK)
                if macro in _STYLES | _HEADINGS if is_argument else not opener or opener[1] in _DECLARATIONS:
                    read(node.nodelist)
                arguments_at = end if is_argument else -1
            elif isinstance(node, LatexCharsNode):
                first_free = masked.index("]", start) + 1 if is_in_options else start
                options = _OPTIONS.match(masked, first_free, end) if is_in_options or start == arguments_at else None
                roles.set(start, end, Role.PROSE)
                roles.set(start, stop := options.end() if options else start, _role_of(macro))
                is_in_options = bool(options and options[0].count("[") > options[0].count("]"))
                is_gap = options and re.fullmatch(r" *\n? *", masked[stop:end]) and _role_of(macro) is Role.LITERAL
                arguments_at = end if stop == end or is_gap else -1
            elif isinstance(node, LatexEnvironmentNode):
                if node.environmentname.rstrip("*") in _ENVIRONMENTS and node.nodelist:
                    # Its own arguments end with its first line, unless text follows there.
                    read(node.nodelist)
                    first = node.nodelist[0].pos
                    own = re.compile(r"(?:\[[^\]\n]*\]|\{[^{}\n]*\})*").match(masked, first)
                    roles.set(first, own.end() if own else first, Role.OUTSIDE)
                if node.environmentname == "document":
                    return
            elif masked.startswith("%", start):
                arguments_at = end if start == arguments_at else -1
            else:
                roles.set(start, end, Role.OUTSIDE if masked.startswith(("$$", "\\["), start) else Role.LITERAL)

    read(LatexWalker(masked).get_latex_nodes(max(0, masked.find("\\begin{document}")))[0])
    for span, role in spans.items():
        roles.set(*span, role)
    return roles


def _verbatim(text: str) -> dict[Span, Role]:
    """In the document's body."""
    body, marks = max(0, text.find("\\begin{document}")), set(_SHORT_VERBATIM.findall(text))
    short = "".join(rf"|{mark}[^\n]+?{mark}" for mark in map(re.escape, sorted(marks)))
    found = (it for it in re.compile(_VERBATIM.pattern + short).finditer(text, body) if "%" not in it[0][:2])
    return {it.span(): Role.OUTSIDE if it["block"] else Role.LITERAL for it in found if len(it[0]) > 3}


def _role_of(macro: str) -> Role:
    if macro in _STYLES or macro in ("index", "label"):
        return Role.MARK
    return Role.OUTSIDE if macro in _HEADINGS or macro in ("item", "par", "\\") else Role.LITERAL
