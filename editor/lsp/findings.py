"""What Proofread and Fix have found in a document, as diagnostics with quick fixes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lsprotocol import types
from rapidfuzz.distance import Postfix, Prefix

from lacuna.events import Edit, Flag, Reply, Suggestion
from lacuna.lsp.buffer import Buffer
from lacuna.text.document import Span

_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Findings:
    text: str = ""
    found: Sequence[Suggestion] = ()

    @classmethod
    def of(cls, text: str, replies: Sequence[Reply]) -> "Findings":
        """Of Fix's suggestions, only one that is more likely than not is worth a mark that nobody asked for."""
        found: list[Suggestion] = [each for reply in replies for each in (*reply.edits, *(reply.flags or ()))]
        best = (reply.suggestions[0] for reply in replies if reply.suggestions and not reply.edits)
        return cls(text, found + [Edit(it.start, it.end, it.text, it.score) for it in best if it.score > 0.5])

    def with_suggestions(self, suggestions: Sequence[Suggestion]) -> "Findings":
        """In place of Fix's earlier ones. The best is the preferred quick fix, and the others are hints."""
        best, *others = suggestions
        kept = [each for each in self.found if isinstance(each, Edit | Flag) and each.kind]
        return Findings(self.text, [*kept, Edit(best.start, best.end, best.text, best.score), *others])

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
            title = f"Lacuna: {self.change(each)}"
            yield types.CodeAction(
                title, types.CodeActionKind.QuickFix, [diagnostic], isinstance(each, Edit), edit=edit
            )

    def _diagnostic(self, buffer: Buffer, each: Suggestion) -> types.Diagnostic:
        levels = types.DiagnosticSeverity
        kind, reason = (each.kind, each.reason) if isinstance(each, Edit | Flag) else (None, None)
        severity = levels.Hint if not isinstance(each, Edit) else levels.Information if kind else levels.Warning
        reason = reason or "this may be a bug"
        message = f"{reason[0].upper()}{reason[1:]}: {self.change(each)} ({each.score:.0%})"
        return types.Diagnostic(buffer.range(each.start, each.end), message, severity, kind or "bug", source="lacuna")

    def change(self, each: Suggestion) -> str:
        old, new = (_shown(text) for text in (self.text[each.start : each.end], each.text))
        return f"change {old} to {new}" if old and new else f"insert {new}" if new else f"remove {old or 'this'}"


def _shown(text: str) -> str:
    line = " ".join(text.split())
    return line and f"'{line[:_LONGEST_SHOWN]}{'…' * (len(line) > _LONGEST_SHOWN)}'"
