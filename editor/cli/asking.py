"""`--interactive`: the user decides on each edit, or picks one of Fix's suggestions."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace

from lacuna.cli.following import Result
from lacuna.cli.refining import Conversation
from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError
from lacuna.events import Edit, Reply, Suggestion
from lacuna.text.document import apply_edits

_WORDS = {"yes": "y", "no": "n", "all": "a", "quit": "q"}
_QUESTION = "Make this edit? y: yes, n: no, a: this and all the rest, q: none of the rest"
_DOUBTED = "Make the flagged changes as well? y: yes, n: no, q: stop"
_REFINING = ", r WORDS: a further instruction, u [N]: take an instruction back"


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
            kept = [taken for edit in reply.edits for taken in self._taken(text, edit)]
        return with_only(text, reply, kept)

    def refined(self, text: str, reply: Reply, conversation: Conversation) -> Reply:
        """Any question may be answered with a further instruction. Flags are always asked about, and go together."""
        while reply.edits or reply.flags:
            doubted = [Edit(it.start, it.end, it.text, it.score) for it in reply.flags or ()]
            kept, answer = sorted([*reply.edits, *doubted], key=lambda it: (it.start, it.end)), ""
            if not self._standing or doubted:
                conversation.show(kept)
            for group in filter(None, [*([edit] for edit in reply.edits), doubted]):
                if group is doubted and not self.has_quit:
                    answer = self._ask(_DOUBTED, "ynq", conversation)
                else:
                    answer = self._answer_to(text, group[0], conversation)
                if answer[0] in "ru":
                    break
                kept = [it for it in kept if answer in "ya" or it not in group]
            if answer[0] == "r":
                reply = conversation.refined(reply, answer[2:], kept)
            elif answer[0] == "u":
                reply = conversation.without(reply, int(answer[2:] or len(conversation.instructions)))
            else:
                return with_only(text, reply, kept)
        return reply

    def takes_all(self, results: Sequence[Result]) -> bool:
        """Of edits that stand or fall together. Always asked, since they reach past what was named."""
        for file, reply in results:
            self._terminal.say(f"\n{file.name}:")
            for edit in reply.edits:
                self._terminal.show_edit(file.decoded.text, edit)
        return not self.has_quit and self._ask("Make all of these edits? y: yes, n: none, q: stop", "ynq") == "y"

    def _taken(self, text: str, edit: Edit) -> list[Edit]:
        """It, one of its alternatives, or nothing. An earlier "all" does not cover one that is held."""
        if self.has_quit or (self._standing and not edit.held):
            return [] if self.has_quit else [edit]
        others = {str(number): other for number, other in enumerate(edit.alternatives, 2)}
        self._terminal.show_edit(text, edit)
        self._terminal.show_alternatives(edit)
        answer = self._ask(_QUESTION + ", a number: that alternative" * bool(others), [*"ynaq", *others])
        return (
            [Edit.offering(edit.start, edit.end, others[answer], ())] if answer in others else [edit] * (answer in "ya")
        )

    def _answer_to(self, text: str, edit: Edit, conversation: Conversation | None = None) -> str:
        if not self._standing:
            self._terminal.show_edit(text, edit)
        return self._standing or self._ask(_QUESTION, "ynaq", conversation)

    def _picked(self, text: str, suggestions: Sequence[Suggestion]) -> list[Edit]:
        """Always asked: an earlier "all" was said of edits."""
        edits = {str(at): Edit(it.start, it.end, it.text, it.score) for at, it in enumerate(suggestions, 1)}
        self._terminal.show_edit(text, edits["1"])
        others = f"2-{len(edits)}: that one of those above, " * (len(edits) > 1)
        answer = self._ask(f"Take this suggestion? y: yes, {others}n: none, q: stop", [*edits, *"ynq"])
        return [edits[number]] if (number := answer.replace("y", "1")) in edits else []

    def _ask(self, question: str, answers: Collection[str], conversation: Conversation | None = None) -> str:
        numbers = range(1, len(conversation.instructions) + 1) if conversation else ()
        answers = [*answers, *["u"] * bool(conversation), *(f"u {number}" for number in numbers)]
        while True:
            self._terminal.say(question + _REFINING * bool(conversation))
            typed = (sys.stdin.readline() or "q").strip()
            if conversation and (further := re.fullmatch(r"[rR]\s+(.+)", typed)):
                return f"r {further[1]}"
            if (answer := _WORDS.get(typed.lower(), typed.lower())) in answers:
                self._standing = answer if answer in ("a", "q") else self._standing
                return answer


def with_only(text: str, reply: Reply, kept: Sequence[Edit]) -> Reply:
    # The checks were run with all the edits.
    checks = reply.checks if tuple(kept) == reply.edits else None
    return replace(reply, text=apply_edits(text, kept), edits=tuple(kept), checks=checks)
