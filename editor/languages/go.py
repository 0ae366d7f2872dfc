"""Go."""

import tree_sitter_go

from lacuna.languages.record import PREDICATE, DocstringForm, Language

GO = Language(
    "go",
    "Go",
    grammar=tree_sitter_go.language,
    docstring=DocstringForm(lambda definition, _: [f"// {definition.name} {PREDICATE}."], existing=""),
    prefers_tabs=True,
    signs=(r"package \w+$|func [\w(].*\{|.*\w := |.*\bfmt\.\w+\(|type \w+ (struct|interface) \{",),
)
