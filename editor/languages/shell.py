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
_NAMES = """
(variable_name) @variable
[
  (command (variable_assignment name: (_) @other))
  (declaration_command "export" [(variable_name) @other (_ name: (_) @other)])
]
[(variable_assignment name: (_) @declared) (for_statement variable: (_) @declared)]
"""

SHELL = Language(
    "bash",
    "Shell",
    "sh",
    grammar=tree_sitter_bash.language,
    query=_QUERY,
    names=_NAMES,
    is_lax=True,  # the grammar is Bash's alone
    comment="#",
    docstring=DocstringForm(lambda definition, style: [f"# {SUMMARY}."], existing=""),
    signs=(r"(echo|sudo|cd|mkdir|grep) \S|(fi|done|esac)$|.*; (then|do)$|export \w+=",),
)
