"""What Proofread and Fix have found in a document, as diagnostics with quick fixes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lsprotocol import types
from rapidfuzz.distance import Postfix, Prefix

from lacuna.events import Edit, Flag, Reply
from lacuna.lsp.buffer import Buffer
from lacuna.text.document import Span

_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Findings:
    text: str = ""
    found: Sequence[Edit | Flag] = ()

    @classmethod
    def of(cls, text: str, replies: Sequence[Reply]) -> "Findings":
        edits: list[Edit | Flag] = [edit for reply in replies for edit in reply.edits]
        return cls(text, edits + [flag for reply in replies for flag in reply.flags or ()])

    def moved_to(self, text: str) -> "Findings":
        """Without those that the change from one text to the other touches."""
        head = Prefix.similarity(self.text, text)
        end, growth = len(self.text) - Postfix.similarity(self.text[head:], text[head:]), len(text) - len(self.text)
        before = [each for each in self.found if each.end < head]
        after = [replace(it, start=it.start + growth, end=it.end + growth) for it in self.found if it.start > end]
        return self if text == self.text else Findings(text, before + after)

    def diagnostics(self, buffer: Buffer) -> list[types.Diagnostic]:
        return [self._diagnostic(buffer, each) for each in self.found]

    def quick_fixes(self, buffer: Buffer, span: Span, *, is_versioned: bool) -> Iterator[types.CodeAction]:
        for each in (each for each in self.found if each.start <= span[1] and span[0] <= each.end):
            edit, diagnostic = buffer.edit([each], is_versioned=is_versioned), self._diagnostic(buffer, each)
            title = f"Lacuna: {self._change(each)}"
            yield types.CodeAction(
                title, types.CodeActionKind.QuickFix, [diagnostic], isinstance(each, Edit), edit=edit
            )

    def _diagnostic(self, buffer: Buffer, each: Edit | Flag) -> types.Diagnostic:
        levels = types.DiagnosticSeverity
        severity = levels.Hint if isinstance(each, Flag) else levels.Information if each.kind else levels.Warning
        reason = each.reason or "this may be a bug"
        message = f"{reason[0].upper()}{reason[1:]}: {self._change(each)} ({each.score:.0%})"
        return types.Diagnostic(
            buffer.range(each.start, each.end), message, severity, each.kind or "bug", source="lacuna"
        )

    def _change(self, each: Edit | Flag) -> str:
        old, new = (_shown(text) for text in (self.text[each.start : each.end], each.text))
        return f"change {old} to {new}" if old and new else f"insert {new}" if new else f"remove {old or 'this'}"


def _shown(text: str) -> str:
    line = " ".join(text.split())
    return line and f"'{line[:_LONGEST_SHOWN]}{'…' * (len(line) > _LONGEST_SHOWN)}'"
