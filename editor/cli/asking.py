"""`--interactive`: the user decides on each edit."""

import sys
from dataclasses import replace

from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError
from lacuna.events import Reply
from lacuna.text.document import apply_edits

_ANSWERS = {"y": "yes", "n": "no", "a": "all", "q": "quit"}
_QUESTION = "Make this edit? y: yes, n: no, a: this and all the rest, q: none of the rest"


class Asking:
    def __init__(self, terminal: Terminal) -> None:
        if sys.stdin is None:
            raise InputError("--interactive reads answers from standard input, which is closed; leave it out.")
        self._terminal = terminal
        self._standing: str | None = None  # the answer to every later edit, in every file

    @property
    def has_quit(self) -> bool:
        return self._standing == "q"

    def reviewed(self, text: str, reply: Reply) -> Reply:
        kept = []
        for edit in reply.edits:
            if not self._standing:
                self._terminal.show_edit(text, edit)
            if (self._standing or self._ask()) in "ya":
                kept.append(edit)
        # The checks were run with all the edits.
        checks = reply.checks if len(kept) == len(reply.edits) else None
        return replace(reply, text=apply_edits(text, kept), edits=tuple(kept), checks=checks)

    def _ask(self) -> str:
        while True:
            self._terminal.say(_QUESTION)
            typed = (sys.stdin.readline() or "q").strip().lower()
            if typed in (*_ANSWERS, *_ANSWERS.values()):
                self._standing = typed[0] if typed[0] in "aq" else None
                return typed[0]
