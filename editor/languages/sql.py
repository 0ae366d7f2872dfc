"""SQL."""

import tree_sitter_sql

from lacuna.languages.record import SUMMARY, DocstringForm, Language
from lacuna.languages.sql_dialects import in_standard_quoting, sql_comments

_QUERY = """
(statement [(create_table (object_reference) @name) (create_view (object_reference) @name)]) @type
(statement (create_function . (keyword_create) (keyword_function) . (object_reference) @name)) @type
(invocation (object_reference name: (_) @call))
(statement) @statement
[(comment) (marginalia)] @comment
((literal) @string (#match? @string "^['\\"]"))
((literal) @number (#match? @number "^[0-9]"))
(identifier) @identifier
"""

SQL = Language(
    "sql",
    "SQL",
    grammar=tree_sitter_sql.language,
    query=_QUERY,
    for_grammar=in_standard_quoting,
    scan_comments=sql_comments,
    is_lax=True,  # each database has its own dialect
    terminator=";",
    comment="--",
    docstring=DocstringForm(lambda definition, style: [f"-- {SUMMARY}."], existing=""),
    signs=(r"(SELECT|FROM|WHERE|INSERT INTO|CREATE TABLE|GROUP BY|ORDER BY) |select .* from \w+.*;",),
)
