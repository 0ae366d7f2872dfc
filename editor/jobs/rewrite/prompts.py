"""How an instruction is put to a model, and where its answer ends."""

import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass

from lacuna.errors import InputError
from lacuna.jobs.rewrite.objections import asks_for_more
from lacuna.languages import LANGUAGES, Language
from lacuna.languages.detection import language_named
from lacuna.model.types import Prompt

_FENCED = re.compile(r"(?ms)^```[\w+#-]*\n(.*?)\n?(?:^```|\Z)")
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
        named = re.findall(
            r"(?i)\b(?:translate|convert|port|(?:re)?write)\b.*?\b(?:to|into|in) ([\w+#]+)", self.instruction
        )
        known = {language.name for language in LANGUAGES} | {
            "js",
            "ts",
            "c",
            "c++",
            "c#",
            "ruby",
            "php",
            "kotlin",
            "bash",
        }
        if self.is_code and named and named[0].lower() in known:
            with suppress(InputError):
                return language_named(named[0].lower())
        return self.language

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
        if "```" not in old and (fenced := _FENCED.search(written)) and (self.is_code or not old):
            written = fenced[1]
        if not self.is_code:
            return written.strip().removeprefix(self.before.strip()).removesuffix(self.after.strip()).strip()
        margin = old[: len(old.partition("\n")[0]) - len(textwrap.dedent(old).partition("\n")[0])]
        return textwrap.indent(textwrap.dedent(written).strip("\n").rstrip(), margin)

    @property
    def _fence(self) -> str:
        """Longer than any in the document, which could otherwise end its own quotation."""
        return "`" * max([2, *map(len, re.findall("`+", self.before + self.old + self.after))]) + "`"


def _prose_request(instruction: str, around: str, old: str) -> str:
    context = f"For context, the words around it: {around}\n\n" if around else ""
    # Left to itself, a small model goes on for a page.
    if asks_for_more(instruction) and not re.search(r"\d|words|sentences|paragraph", instruction):
        instruction += f"\nUse at most {2 * len(old.split()) + 15} words."
    return f"{context}<text>{old}{_CLOSER}\n\nRewrite the text, keeping its facts. {instruction}"
