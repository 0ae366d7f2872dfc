"""`--interactive`: the user decides on each edit, or picks one of Fix's suggestions."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import replace

from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError
from lacuna.events import Edit, Reply, Suggestion
from lacuna.text.document import apply_edits

_WORDS = {"yes": "y", "no": "n", "all": "a", "quit": "q"}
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

    def reviewed(self, text: str, reply: Reply, *, offers_suggestions: bool) -> Reply:
        if offers_suggestions and reply.suggestions and not reply.edits:
            kept = self._picked(text, reply.suggestions)
        else:
            kept = [edit for edit in reply.edits if self._takes(text, edit)]
        # The checks were run with all the edits.
        checks = reply.checks if tuple(kept) == reply.edits else None
        return replace(reply, text=apply_edits(text, kept), edits=tuple(kept), checks=checks)

    def _takes(self, text: str, edit: Edit) -> bool:
        if not self._standing:
            self._terminal.show_edit(text, edit)
        return (self._standing or self._ask(_QUESTION, "ynaq")) in "ya"

    def _picked(self, text: str, suggestions: Sequence[Suggestion]) -> list[Edit]:
        """Always asked: an earlier "all" was said of edits."""
        edits = {str(at): Edit(it.start, it.end, it.text, it.score) for at, it in enumerate(suggestions, 1)}
        self._terminal.show_edit(text, edits["1"])
        others = f"2-{len(edits)}: that one of those above, " * (len(edits) > 1)
        answer = self._ask(f"Take this suggestion? y: yes, {others}n: none, q: stop", [*edits, *"ynq"])
        return [edits[number]] if (number := answer.replace("y", "1")) in edits else []

    def _ask(self, question: str, answers: Collection[str]) -> str:
        while True:
            self._terminal.say(question)
            typed = (sys.stdin.readline() or "q").strip().lower()
            if (answer := _WORDS.get(typed, typed)) in list(answers):
                self._standing = answer if answer in ("a", "q") else self._standing
                return answer
