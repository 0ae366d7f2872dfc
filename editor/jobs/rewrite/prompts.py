"""How an instruction is put to a model, and how its answer is read."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from lacuna.events import Edit
from lacuna.jobs.judging import PURPOSES
from lacuna.jobs.prose import WORD
from lacuna.languages import LANGUAGES, Language
from lacuna.languages.detection import language_named
from lacuna.languages.markup.verbatim import verbatim_in
from lacuna.languages.translating import with_docs, without_docs
from lacuna.model.types import Prompt, Task
from lacuna.text.dates import translated_dates
from lacuna.text.document import Span, apply_edits
from lacuna.text.english import is_small_word
from lacuna.text.whitespace import indented_like

_INTO = re.compile(r"(?i)\b(?:translate|convert|port|(?:re)?write)\b.*?\b(?:to|into|in) ([\w+#]+)")
# Pygments also has languages called "text", "arrow" and "make".
_TARGETS = {*(language.name for language in LANGUAGES), "js", "ts", "c", "c++", "c#", "ruby", "php", "kotlin", "bash"}


@dataclass(frozen=True)
class Instructed:
    instruction: str
    old: str
    language: Language
    before: str = ""  # the rest of its sentence or its function
    after: str = ""
    earlier: Sequence[str] = ()  # instructions that the old text already follows
    original: str = ""  # the user's own text, where the old one is a draft
    purposes: tuple[str, ...] = ()  # that the instruction may have, the likeliest first

    def may(self, *purposes: str) -> bool:
        return not set(purposes).isdisjoint(self.purposes)

    @cached_property
    def verbatim(self) -> list[Span]:
        """What the instruction gives no call to change, such as a link."""
        said = {word for word in WORD.findall(self.instruction)[1:] if not is_small_word(word)}
        return [
            span
            for span, kind in (verbatim_in(self.old, self.language) if self.language.is_prose else ())
            if kind in ("block", "link") or said.isdisjoint(WORD.findall(self.old[slice(*span)]))
            if kind != "script" or not self.may("translate")
        ]

    @cached_property
    def stand_ins(self) -> list[Edit]:
        """The model is shown these in its place, unless that is all there is, or a fact in it may be meant."""
        names = (f"`X{n}`" for n in count(1) if f"X{n}" not in self.old)
        edits = [Edit(*span, next(names), 1.0) for span in self.verbatim if not self.may("replace", "add")]
        return edits if re.search(r"[^\W\dX]", apply_edits(self.old, edits)) else []

    @property
    def shown(self) -> str:
        if self.target is not self.language:
            return without_docs(textwrap.dedent(self.old), self.language)
        return apply_edits(self.old, self.stand_ins) if self.language.is_prose else textwrap.dedent(self.old)

    def restored(self, text: str) -> str:
        own = {it.text.strip("`"): self.old[it.start : it.end] for it in self.stand_ins}
        return re.sub(r"([`\"]?)\b(X\d+)\b\1", lambda found: own.get(found[2], found[0]), text)

    @property
    def target(self) -> Language:
        """Another language, where the instruction asks for a translation of code."""
        named = found[1].lower() if not self.language.is_prose and (found := _INTO.search(self.instruction)) else ""
        return language_named(named) if named in _TARGETS else self.language

    def task(self, advice: str = "", *, insists: bool = False) -> Task:
        """The instruction comes last, after all that is the document's, and the answer is opened for the model."""
        whole, is_prose, shown = self.before + self.old + self.after, self.language.is_prose, self.shown
        # Longer than any in the document, which could otherwise end its own quotation.
        fence = next(it for size in count(3) if (it := "`" * size) not in whole)
        opener, closer = ("<text>", "</text>") if is_prose else (f"{fence}{self.language.name}\n", f"\n{fence}")
        dates = "".join(f" {name} is {min(it)}." for name, it in translated_dates(self.old, self.instruction).items())
        told = f"It already follows these instructions, which still hold: {'; '.join(self.earlier)}\n\n" * bool(
            self.earlier
        )
        told += f"{self.instruction.rstrip('.')}.{dates * is_prose}{advice}"
        quoted, begun = f"{opener}{shown}{closer}", opener if is_prose else f"{fence}{self.target.name}\n"
        wanted = f"{'changed ' * bool(shown)}{'text' if is_prose else f'{self.target.name} code'}"
        plain = f"{told}\n\nAnswer with the {wanted} alone.\n\n{quoted if shown and not is_prose else shown}".strip()
        context = f"For context, it is part of this:\n{opener}{whole}{closer}\n\n" * (whole != self.old)
        if not shown:
            prompt = Prompt(begun * (not is_prose), (plain,))
        elif insists and self.purposes[0] != "add":
            # A small model that copies what it is told to change will change it as an example.
            request = f"Show an example of a small {'edit' if is_prose else 'refactoring'}."
            prompt = Prompt(f"Before:\n{quoted}\nChange: {told}\nAfter:\n{begun}", (request,))
        elif is_prose:
            examples = PURPOSES["prose"][self.purposes[0]]["shown"]
            turns = [it for ask, old, new in examples for it in (f"<text>{old}</text>\n\n{ask}", f"<text>{new}</text>")]
            # One that cannot add without dropping something is left only to go on from the old text.
            prompt = Prompt(begun + shown * insists, (*turns, f"{context}{quoted}\n\n{told}"))
        else:
            rest = "Change nothing else, and reply with the edited code only."
            prompt = Prompt(begun, (f"{context}The code to edit:\n{quoted}\n\n{told}\n{rest}",))
        task = Task(self.before, self.after, "again", old=shown, request=plain, prompt=prompt)
        longest = 2 * len(shown) + 200 if is_prose and not self.may("add") else 5 * len(shown) + 500
        ends = f"(?>.*?{closer}){{{shown.count(closer) * prompt.text.endswith(begun)}}}.*?(?={closer})"
        refuses = task.refuses if prompt.text.endswith(begun) or not shown else r"\s*<|\n"
        return replace(task, ends=ends, refuses=refuses, longest=longest if shown else 4000)

    def fitted(self, written: str) -> str:
        """Chat models fence their code and talk around it, and may repeat what they were shown for context."""
        fenced = f"\n{written}".partition("\n```")[2].partition("\n")[2].partition("\n```")[0]
        if fenced and "```" not in self.old and not (self.language.is_prose and self.old):
            written = fenced
        head, tail = self.before.strip().rpartition("\n")[2].strip(), self.after.strip().partition("\n")[0]
        written = written.split(head, 1)[-1] if len(head) > 3 and head not in self.old else written
        written = written.rsplit(tail, 1)[0] if len(tail) > 3 and tail not in self.old else written
        if self.target is not self.language and written.strip():
            written = with_docs(textwrap.dedent(written), self.target, textwrap.dedent(self.old), self.language)
        if not self.language.is_prose:
            return indented_like(self.old, written.rstrip())
        return self.restored(written.strip().removesuffix("" if self.old.endswith(tail[:1]) else tail[:1]))
