"""How an instruction is put to a model, and where its answer ends."""

import re
import textwrap
from dataclasses import dataclass
from itertools import count

from lacuna.jobs.rewrite.asking import MORE, asks
from lacuna.languages import LANGUAGES, Language
from lacuna.languages.detection import language_named
from lacuna.model.types import Prompt

_INTO = re.compile(r"(?i)\b(?:translate|convert|port|(?:re)?write)\b.*?\b(?:to|into|in) ([\w+#]+)")
# Pygments also has languages called "text", "arrow" and "make".
_TARGETS = {*(language.name for language in LANGUAGES), "js", "ts", "c", "c++", "c#", "ruby", "php", "kotlin", "bash"}
_CLOSER = "</text>"
# They show the form of an answer, and that an order inside the text is only text.
_EXAMPLES = (
    ("Make it more formal.", "", "hey, Jo can't come on the 4th, so just reply YES if that's ok"),
    "<text>Jo is unable to attend on the 4th, so please reply YES if that is acceptable.</text>",
)


@dataclass(frozen=True)
class Task:
    instruction: str
    old: str
    language: Language
    before: str  # a little of the text on each side
    after: str

    @property
    def is_code(self) -> bool:
        return not self.language.is_prose

    @property
    def unindented(self) -> str:
        return textwrap.dedent(self.old) if self.is_code else self.old

    @property
    def target(self) -> Language:
        """Another language, where the instruction asks for a translation of code."""
        named = found[1].lower() if self.is_code and (found := _INTO.search(self.instruction)) else ""
        return language_named(named) if named in _TARGETS else self.language

    @property
    def longest_answer(self) -> int:
        """In characters."""
        if not self.old:
            return 4000
        return 5 * len(self.old) + 500 if self.is_code or asks(self.instruction, *MORE) else 2 * len(self.old) + 100

    def for_denoiser(self) -> str:
        kind, name = "code" if self.is_code else "text", self.language.name
        if not self.old:
            return f"{self.instruction}\n\nAnswer with the {f'{name} code' if self.is_code else kind} alone."
        quoted = f"```{name}\n{self.unindented}\n```" if self.is_code else self.old
        return (
            f"Change the {kind} below as follows: {self.instruction}\nAnswer with the changed {kind} alone.\n\n{quoted}"
        )

    def for_guide(self) -> Prompt:
        """The instruction comes last, after all that is the document's, and the answer is opened for the model."""
        fence, around = self._fence, " [...] ".join(filter(None, (self.before.strip(), self.after.strip())))
        if not self.old:
            return Prompt(f"{fence}{self.target.name}\n" if self.is_code else "", (self.for_denoiser(),))
        if not self.is_code:
            example, answer = _EXAMPLES
            return Prompt(
                "<text>", (_prose_request(*example), answer, _prose_request(self.instruction, around, self.old))
            )
        name = self.language.name
        context = f"{self.before}...{self.after}".strip("\n")
        request = f"For context, the code around it:\n{fence}{name}\n{context}\n{fence}\n\n" if around else ""
        request += f"The code to edit:\n{fence}{name}\n{self.unindented}\n{fence}\n\n"
        request += f"{self.instruction}\nChange nothing else, and reply with the edited code only."
        return Prompt(f"{fence}{self.target.name}\n", (request,))

    def end_of(self, start: str, text: str) -> int | None:
        """Of the guide's answer."""
        closer = f"\n{self._fence}" if self.is_code else _CLOSER
        return text.index(closer) if text.count(closer) > (0 if self.is_code else self.old.count(closer)) else None

    def fitted(self, written: str) -> str:
        """Chat models fence their code and talk around it, and may repeat what they were shown for context."""
        old = self.old
        fenced = f"\n{written}".partition("\n```")[2].partition("\n")[2].partition("\n```")[0]
        if fenced and "```" not in old and (self.is_code or not old):
            written = fenced
        if not self.is_code:
            return written.strip().removeprefix(self.before.strip()).removesuffix(self.after.strip()).strip()
        margin = old[: len(old.partition("\n")[0]) - len(textwrap.dedent(old).partition("\n")[0])]
        return textwrap.indent(textwrap.dedent(written).strip("\n").rstrip(), margin)

    @property
    def _fence(self) -> str:
        """Longer than any in the document, which could otherwise end its own quotation."""
        return next(fence for size in count(3) if (fence := "`" * size) not in self.before + self.old + self.after)


def _prose_request(instruction: str, around: str, old: str) -> str:
    context = f"For context, the words around it: {around}\n\n" if around else ""
    # Left to itself, a small model goes on for a page.
    if asks(instruction, *MORE) and not (
        any(map(str.isdigit, instruction)) or asks(instruction, "words", "sentences", "paragraph")
    ):
        instruction += f"\nUse at most {2 * len(old.split()) + 15} words."
    return f"{context}<text>{old}{_CLOSER}\n\nRewrite the text, keeping its facts. {instruction}"
