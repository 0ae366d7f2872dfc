import tree_sitter_java

from lacuna.languages.record import SUMMARY, DocstringForm, Language

GROOVY = Language(
    "groovy",
    "Groovy",
    grammar=tree_sitter_java.language,
    query="(class_declaration name: (_) @name) @type (line_comment) @comment",
    comment="//!",
    docstring=DocstringForm(lambda definition, style: [f"/// {definition.name}: {SUMMARY}."]),
    signs=(r"@groovy\.", r"@groovy\.transform"),
)
