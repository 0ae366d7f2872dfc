"""The prose of LaTeX. A macro or an environment that is not known to hold prose is left alone."""

import re
from collections.abc import Iterable
from typing import Any

from pylatexenc.latexwalker import LatexCharsNode, LatexEnvironmentNode, LatexGroupNode, LatexMacroNode, LatexWalker

from lacuna.languages.markup.roles import Role, Roles
from lacuna.model.types import Interrupt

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
# TeX reads these character by character, so a $ or a % in one means nothing.
_VERBATIM = re.compile(
    r"(?s)\\begin\{((?:[Vv]erbatim|minted|lstlisting|alltt|comment)\*?)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\(?:verb\*?|lstinline|mintinline\{\w+\})([^\w\s{\[])[^\n]*?\2|\\(?:url|href)\{[^{}\n]*\}"
)
_OPTIONS = re.compile(r"\*?(?:\[[^\]\n]*\])*")


def latex_roles(text: str, interrupt: Interrupt) -> Roles:
    roles = Roles(len(text))
    masked = _VERBATIM.sub(lambda found: "\\" + "x" * (len(found[0]) - 3) + "{}", text)

    def read(nodes: Iterable[Any]) -> None:
        # A macro that the parser does not know is followed by its arguments as if they were text.
        arguments_at, macro = -1, ""
        for node in nodes:
            interrupt()
            start, end = node.pos, node.pos + node.len
            if isinstance(node, LatexMacroNode):
                macro = node.macroname
                roles.set(start, end, _role_of(macro))
                arguments = [each for each in getattr(node.nodeargd, "argnlist", ()) if each]
                if arguments and isinstance(arguments[-1], LatexGroupNode) and macro in _STYLES | _HEADINGS:
                    read(arguments[-1].nodelist)
                arguments_at = end
            elif isinstance(node, LatexGroupNode):
                is_argument = start == arguments_at
                roles.set(start, end, _role_of(macro) if is_argument else Role.MARK)
                if macro in _STYLES | _HEADINGS if is_argument else not re.match(r"\{\\tt", masked[start : start + 4]):
                    read(node.nodelist)
                arguments_at = end if is_argument else -1
            elif isinstance(node, LatexCharsNode):
                options = _OPTIONS.match(masked, start, end) if start == arguments_at else None
                roles.set(start, end, Role.PROSE)
                roles.set(start, stop := options.end() if options else start, _role_of(macro))
                arguments_at = end if stop == end else -1
            elif isinstance(node, LatexEnvironmentNode):
                if node.environmentname.rstrip("*") in _ENVIRONMENTS and node.nodelist:
                    # Its own arguments end with its first line, unless text follows there.
                    read(node.nodelist)
                    first = node.nodelist[0].pos
                    own = re.compile(r"(?:\[[^\]\n]*\]|\{[^{}\n]*\})*").match(masked, first)
                    roles.set(first, own.end() if own else first, Role.OUTSIDE)
            elif not masked.startswith("%", start):
                roles.set(start, end, Role.OUTSIDE if masked.startswith(("$$", "\\["), start) else Role.LITERAL)

    read(LatexWalker(masked).get_latex_nodes(max(0, masked.find("\\begin{document}")))[0])
    for found in _VERBATIM.finditer(text):
        roles.set(*found.span(), Role.OUTSIDE if found[1] else Role.LITERAL)
    return roles


def _role_of(macro: str) -> Role:
    if macro in _STYLES or macro in ("index", "label"):
        return Role.MARK
    return Role.OUTSIDE if macro in _HEADINGS or macro in ("item", "par", "\\") else Role.LITERAL
