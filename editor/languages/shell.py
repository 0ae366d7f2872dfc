"""The shell."""

import tree_sitter_bash

from lacuna.languages.record import SUMMARY, DocstringForm, Language

_QUERY = """
(function_definition name: (_) @name) @function
(variable_assignment name: (_) @assigned)
(command_name) @call
[(program (_) @statement) (compound_statement (_) @statement) (do_group (_) @statement)]
(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_body)] @string
(number) @number
(variable_name) @identifier
"""

SHELL = Language(
    "bash",
    "Shell",
    "sh",
    grammar=tree_sitter_bash.language,
    query=_QUERY,
    is_lax=True,  # the grammar is Bash's alone
    comment="#",
    docstring=DocstringForm(lambda definition, style: [f"# {SUMMARY}."], existing=""),
    signs=(r"(echo|sudo|cd|mkdir|grep) \S|(fi|done|esac)$|.*; (then|do)$|export \w+=",),
)
