"""`rewrite --interactive`: the user gives further instructions, or takes one back, before deciding on the edits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any

from lacuna.cli.terminal import Terminal
from lacuna.errors import InputError
from lacuna.events import Edit, Reply
from lacuna.jobs.rewrite import LONGEST_DRAFT
from lacuna.text.document import Span, apply_edits, shifted
from lacuna.text.whitespace import line_at, normalized


class Conversation:
    """`run` does the job again with other options. `span` is the selection, if there is just one."""

    def __init__(
        self,
        terminal: Terminal,
        text: str,
        span: Span | None,
        instruction: str | None,
        run: Callable[[Mapping[str, Any]], Reply],
    ) -> None:
        self._terminal, self._text, self._span, self._run = terminal, text, span, run
        self.instructions = [instruction] if instruction else []

    def show(self, changes: Sequence[Edit]) -> None:
        """The instructions, and the changed lines as they would read."""
        for number, instruction in enumerate(self.instructions, 1):
            self._terminal.say(f"Instruction {number}: {instruction}")
        start, end = line_at(self._text, changes[0].start)[0], line_at(self._text, changes[-1].end)[1]
        draft = apply_edits(self._text[start:end], shifted(changes, -start))
        self._terminal.say(f"\n{indent(normalized(draft).rstrip(), '    ')}")

    def refined(self, reply: Reply, instruction: str, changes: Sequence[Edit]) -> Reply:
        """`changes` are those of the reply that the user has not refused."""
        draft = ""
        if self._span:
            start, end = self._span
            draft = apply_edits(self._text[start:end], shifted([c for c in changes if start <= c.start <= end], -start))
        return self._told(reply, [*self.instructions, instruction], draft if len(draft) <= LONGEST_DRAFT else "")

    def without(self, reply: Reply, number: int) -> Reply:
        if rest := [it for at, it in enumerate(self.instructions, 1) if at != number]:
            return self._told(reply, rest, "")
        self._terminal.say("No instruction is left, so the draft is withdrawn.")
        return replace(reply, text=self._text, edits=(), flags=None, checks=None)

    def _told(self, reply: Reply, instructions: list[str], draft: str) -> Reply:
        """An instruction that is refused costs the user nothing."""
        try:
            reply = self._run({"earlier": instructions[:-1], "instruction": instructions[-1], "draft": draft or None})
        except InputError as error:
            self._terminal.say(str(error))
        else:
            self.instructions = instructions
        return reply
