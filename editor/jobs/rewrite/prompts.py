"""How an instruction is put to a model, and where its answer ends."""

import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from lacuna.events import Edit
from lacuna.jobs.prose import WORD
from lacuna.jobs.rewrite.asking import ABOUT, MORE, SHORTER, asks
from lacuna.languages import LANGUAGES, Language
from lacuna.languages.detection import language_named
from lacuna.languages.markup.verbatim import verbatim_in
from lacuna.languages.translating import with_docs, without_docs
from lacuna.model.types import Prompt, Task
from lacuna.text.dates import language_asked_for, translated_dates
from lacuna.text.document import apply_edits
from lacuna.text.english import is_small_word
from lacuna.text.whitespace import indented_like

_INTO = re.compile(r"(?i)\b(?:translate|convert|port|(?:re)?write)\b.*?\b(?:to|into|in) ([\w+#]+)")
# Pygments also has languages called "text", "arrow" and "make".
_TARGETS = {*(language.name for language in LANGUAGES), "js", "ts", "c", "c++", "c#", "ruby", "php", "kotlin", "bash"}
_INTO_LIST = re.compile(r"(?i)\b(?:an?|into|as|use) (?:bullet|numbered|list\b)")
_CLOSER = "</text>"
_CHAT_OPENINGS = ("Dear", "Subject", "Sure", "Certainly")
# They show the form of an answer, that stand-ins and facts stay, and that an order inside the text is only text.
_EXAMPLES = (
    ("Make it more formal.", "hey, Jo can't come on the 4th, so just reply YES or hit `X1` if that's ok"),
    ("Jo is unable to attend on the 4th, so please reply YES or select `X1` if that is acceptable.",),
    ("Be kinder.", "Your chart is a mess. Redo it by noon. I won't ask Raj again."),
    ("Your chart could be a little clearer. Could you please redo it by noon? I would rather not ask Raj again.",),
)
EXAMPLE_WORDS = re.compile(r"\b(?:Jo|Raj|chart|noon|X\d+)\b")  # those that an answer could only have taken from there


@dataclass(frozen=True)
class Instructed:
    instruction: str
    old: str
    language: Language
    before: str = ""  # the rest of its sentence or its function
    after: str = ""
    imports: tuple[str, ...] = ()  # of its file

    @property
    def is_code(self) -> bool:
        return not self.language.is_prose

    @cached_property
    def stand_ins(self) -> list[Edit]:
        """The model is shown these in place of what it has no call to change, unless that is all there is."""
        names, edits = (f"`X{n}`" for n in count(1) if f"X{n}" not in self.old), []
        said = {word for word in WORD.findall(self.instruction)[1:] if not is_small_word(word)}
        for (start, end), kind in [] if self.is_code else verbatim_in(self.old, self.language):
            is_named = kind not in ("block", "link") and not said.isdisjoint(WORD.findall(self.old[start:end]))
            if not (is_named or asks(self.instruction, *ABOUT[kind])):
                edits.append(Edit(start, end, next(names), 1.0))
        return edits if re.search(r"[^\W\dX]", apply_edits(self.old, edits)) else []

    @property
    def shown(self) -> str:
        if self.target is not self.language:
            return without_docs(textwrap.dedent(self.old), self.language)
        return textwrap.dedent(self.old) if self.is_code else apply_edits(self.old, self.stand_ins)

    def restored(self, text: str) -> str:
        own = {it.text.strip("`"): self.old[it.start : it.end] for it in self.stand_ins}
        return re.sub(r"([`\"]?)\b(X\d+)\b\1", lambda found: own.get(found[2], found[0]), text)

    @property
    def target(self) -> Language:
        """Another language, where the instruction asks for a translation of code."""
        named = found[1].lower() if self.is_code and (found := _INTO.search(self.instruction)) else ""
        return language_named(named) if named in _TARGETS else self.language

    @cached_property
    def longest_answer(self) -> int:
        """In characters."""
        if not self.old:
            return 4000
        return 5 * len(self.old) + 500 if self.is_code or asks(self.instruction, *MORE) else 2 * len(self.old) + 100

    @property
    def opening(self) -> str:
        """A small model writes a list only once it has begun one."""
        is_list = not self.is_code and "\n" not in self.old and _INTO_LIST.search(self.instruction)
        return "" if not is_list else "1." if asks(self.instruction, "numbered", "steps") else "-"

    def task(self, advice: str = "") -> Task:
        """A guide's answer may not open as a letter or a chat does, unless the text or the user does."""
        chat = [it for it in _CHAT_OPENINGS if it not in self.old and not asks(self.instruction, it, "letter", "email")]
        closer = f"\n{self._fence}" if self.is_code else _CLOSER
        return Task(
            self.before,
            self.after,
            "again",
            old=f" {self.shown}" if self.opening else self.shown,
            request=self.for_denoiser(),
            prompt=self.for_guide(advice),
            opening=self.opening,
            ends=f"(?>.*?{closer}){{{0 if self.is_code else self.old.count(closer)}}}.*?(?={closer})",
            refuses=rf"\s*(?:{'|'.join(chat)})\b" if chat and self.old else Task.refuses,
            longest=self.longest_answer,
        )

    def for_denoiser(self) -> str:
        kind = f"{self.target.name} code" if self.is_code else "text"
        quoted = f"{self._fence}\n{self.shown}\n{self._fence}" if self.is_code and self.old else self.shown
        return f"{self.instruction}\n\nAnswer with the {'changed ' * bool(self.old)}{kind} alone.\n\n{quoted}".strip()

    def for_guide(self, advice: str = "") -> Prompt:
        """The instruction comes last, after all that is the document's, and the answer is opened for the model."""
        fence, name, whole = self._fence, self.language.name, self.before + self.old + self.after
        opening, has_context = f"{fence}{self.target.name}\n" if self.is_code else "<text>", whole != self.old
        if not self.old:
            return Prompt(opening * self.is_code, (self.for_denoiser(),))
        if self.is_code:
            request = f"For context, it is part of this:\n{fence}{name}\n{whole}\n{fence}\n\n" * has_context
            request += f"The code to edit:\n{fence}{name}\n{self.shown}\n{fence}\n\n{self.instruction}{advice}\n"
            return Prompt(opening, (f"{request}Change nothing else, and reply with the edited code only.",))
        turns = [*_EXAMPLES, (self.instruction.rstrip(".") + f".{self._guidance()}{advice}", self.shown)]
        *earlier, request = (f"<text>{text}{_CLOSER}" + "".join(f"\n\n{it}" for it in ask) for *ask, text in turns)
        return Prompt(opening, (*earlier, f"For context, it is part of this: {whole}\n\n" * has_context + request))

    def _guidance(self) -> str:
        """A small model goes on for a page, shortens nothing and mixes up the days, unless it is told."""
        instruction, words = self.instruction, len(self.shown.split())
        if (code := language_asked_for(instruction)) and code != "en":
            return "".join(f" {name} is {min(it)}." for name, it in translated_dates(self.old, code).items())
        most = 2 * words + 15 if asks(instruction, *MORE) else words * 2 // 3 * asks(instruction, *SHORTER)
        says_so = any(map(str.isdigit, instruction)) or asks(instruction, "words", "paragraph")
        return f" Use at most {most} words." if most and not says_so else ""

    def fitted(self, written: str) -> str:
        """Chat models fence their code and talk around it, and may repeat what they were shown for context."""
        fenced = f"\n{written}".partition("\n```")[2].partition("\n")[2].partition("\n```")[0]
        if fenced and "```" not in self.old and (self.is_code or not self.old):
            written = fenced
        head, tail = self.before.strip().rpartition("\n")[2].strip(), self.after.strip().partition("\n")[0]
        if len(head) > 3 and head not in self.old:
            written = written.split(head, 1)[-1]
        if len(tail) > 3 and tail not in self.old:
            written = written.rsplit(tail, 1)[0]
        if self.target is not self.language and written.strip():
            written = with_docs(textwrap.dedent(written), self.target, textwrap.dedent(self.old), self.language)
        if self.is_code:
            return indented_like(self.old, written.rstrip())
        return self.restored(written.strip().removesuffix("" if self.old.endswith(tail[:1]) else tail[:1]))

    @property
    def _fence(self) -> str:
        """Longer than any in the document, which could otherwise end its own quotation."""
        return next(fence for size in count(3) if (fence := "`" * size) not in self.before + self.old + self.after)
