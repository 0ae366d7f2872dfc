"""Why an answer to an instruction may not be applied unread. Above all, it changes a fact that it was not asked to."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lacuna.events import Edit
from lacuna.jobs.prose import WORD
from lacuna.jobs.rewrite import asking
from lacuna.jobs.rewrite.asking import NEGATION, asks, asks_only, clauses_in
from lacuna.jobs.rewrite.prompts import EXAMPLE_WORDS, Instructed
from lacuna.languages.markup.verbatim import verbatim_in
from lacuna.languages.outline import Outline
from lacuna.text.dates import language_asked_for, translated_dates
from lacuna.text.document import Spans, apply_edits, words_of
from lacuna.text.english import content_words, is_small_word, is_word, may_be_name, reads_as_english, stem_of

_IMPLIED_NEGATION = re.compile(
    r"(?i)\b(?:un(?!der|til|it|iv|fortun)\w{4,}|in(?:suff|corr|val|elig|acc|adeq)\w+|dis(?:a|l|con)\w+|non\w+|imposs\w+"
    r"|declin\w+|refus\w+|refrain\w*|fail\w*|lack\w*|avoid\w*|prohibit\w*|malfunction\w*|absent|yet"
    r"|rather than|instead of)\b"
)
_SPELLED = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_AMOUNTS = {"twice": "2", "thrice": "3", "dozen": "12", "hundred": "100", "thousand": "1000"}
# With the word after it, which may be its unit. The number of an item in a list is none.
_NUMBER = re.compile(
    rf"(?im)(?!^\d+[.)] )(?<![\w.])(\d+(?:[.,]\d+)*|(?:{'|'.join(_SPELLED)})\b)(?:st|nd|rd|th)?(?=[ -]?([a-zµ]*))"
)
_CHAT = re.compile(
    r"(?im)\A\W*(?:sure\b|certainly|of course|here(?: is|'s| are)|as an ai|dear \[?\w+)|sorry, but i can\S* help"
    r"|\[(?:your|recipient|insert|\.\.\.)[^\]]*\]|^(?:best |kind )?regards,|^sincerely,"
    r"|\b(?:rewritten|revised) (?:text|version)|</?text>"
)
_HANDLERS = {"try", "catch", "except", "rescue"}
_LEAST_SHARED = 0.2


class Doubt(NamedTuple):
    reason: str
    words: Sequence[str] = ()  # those concerned, in the old text or the new; with none, it is about all of the answer
    advice: str = ""  # for the next try


class _Number(NamedTuple):
    value: str
    unit: str
    shown: str

    def is_among(self, others: Sequence["_Number"]) -> bool:
        return any(self.value == it.value and (self.unit == it.unit or "" in (self.unit, it.unit)) for it in others)


def numbers_in(text: str) -> set[str]:
    """Those in digits."""
    return {found[1].replace(",", "") for found in _NUMBER.finditer(text) if found[1][0].isdigit()}


def doubts_about_code(task: Instructed, new: str) -> Iterator[Doubt]:
    old, language, instruction = task.old, task.language, task.instruction
    # Callers depend on these.
    outline, kept = Outline(old, language), {each.text for each in Outline(new, language).lexemes()}
    headers = Spans((scope.span[0], scope.header_end) for scope in outline.scopes)
    parameters = (old[start:end].strip("*.") for start, end in outline.spans("parameter") if headers.cover(start))
    names = [*(scope.name for scope in outline.scopes), *parameters]
    lost = [name for name in names if name.isidentifier() and name not in kept]
    # An instruction to rename one thing gives no leave to rename another.
    is_one_name = asks(instruction, "rename") and any(
        it.is_word and asks(instruction, f"rename {it.text}") for it in outline.lexemes()
    )
    if task.target is language:
        yield from _side_effects(outline, Outline(new, language), instruction)
    if task.target is language and (is_one_name or not asks(instruction, *asking.OTHER_SIGNATURE, *asking.REMOVAL)):
        yield from _changes("name", lost, [], instruction)
    handles = not _HANDLERS.isdisjoint(it.text for it in outline.lexemes()) or re.search(
        r"\w(Error|Exception)\b", instruction
    )
    if old and _HANDLERS & kept and not (handles or asks(instruction, *asking.HANDLING)):
        yield Doubt("it catches errors that used to be raised", sorted(_HANDLERS), "Do not add error handling.")
    literals = " ".join(each.text for each in outline.lexemes() if each.kind in ("number", "string"))
    own, theirs = numbers_in(literals), numbers_in(new)
    if (lost := sorted(own - theirs - {"0", "1", "2"})) and not asks(instruction, "bug", *asking.ARITHMETIC):
        made = sorted(theirs - numbers_in(old))[: len(lost)]
        yield from _changes("number", lost, made, instruction, may_drop=asks(instruction, *asking.REMOVAL))


def _side_effects(old: Outline, new: Outline, instruction: str) -> Iterator[Doubt]:
    """Changes that parse and look harmless, but alter what a program does."""
    (own, theirs), said = (set(words_of(it.code)) for it in (old, new)), set(words_of(instruction.lower()))
    lost = [word for word in _quoted_words(old) if word not in theirs]
    made = [word for word in _quoted_words(new) if word not in own and word.lower() not in said]
    if lost and made and not (asks(instruction, *asking.STRINGS) or said.intersection(map(str.lower, lost))):
        yield Doubt(f"{lost[0]} became {made[0]} in a string", [*lost, *made])
    before, after = ({it.text for it in outline.lexemes() if it.is_word} for outline in (old, new))
    if asks_only(instruction, *asking.REMOVAL) and before < after:
        yield Doubt("it adds code where it should remove some")
    if not asks(instruction, *asking.OTHER_SIGNATURE, *asking.REMOVAL, "bug", "static", "replace"):
        lost = [member for member in _members(old) if member not in _members(new)]
        yield from (Doubt(f"the attribute {it} was lost", [it]) for it in lost if it.lower() not in said)


def _quoted_words(outline: Outline) -> list[str]:
    """Without a string's prefix, or the letter of an escape or a placeholder."""
    strings = (it.text.lstrip(string.ascii_letters) for it in outline.lexemes() if it.is_string)
    return [word for text in strings for word in re.findall(r"(?<![\w\\%])[^\W\d]\w+", text)]


def _members(outline: Outline) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\b(?:self|this)(?:\.|->)(\w+)", outline.code)))


def doubts_about_verbatim(task: Instructed, new: str) -> Iterator[Doubt]:
    """What the instruction is about may change, but goes only if it asks for a removal."""
    frozen = (task.old[it.start : it.end] for it in task.stand_ins)
    yield from (Doubt(f"{it[:40]} was lost", [it]) for it in frozen if new.count(it) < task.old.count(it))
    old, now = ([kind for _, kind in verbatim_in(text, task.language)].count("block") for text in (task.old, new))
    if now < old and not asks(task.instruction, *asking.REMOVAL, "inline", "merge"):
        yield Doubt("a block of code was lost")


def doubts_about_prose(old: str, edits: Sequence[Edit], instruction: str) -> Iterator[Doubt]:
    new = apply_edits(old, edits)
    if any(found[0].lower() not in f"{old} {instruction}".lower() for found in _CHAT.finditer(new)):
        yield Doubt("it talks about the text, or makes a letter of it")
    if not old:
        return
    borrowed = [it for it in EXAMPLE_WORDS.findall(new) if it.lower() not in f"{old} {instruction}".lower()]
    yield from (Doubt(f"the word {it} was made up", [it]) for it in borrowed)
    own, theirs = content_words(old), content_words(new)
    is_unrelated = len(own & theirs) < _LEAST_SHARED * min(len(own), len(theirs) or 1)
    is_foreign = is_unrelated or not (reads_as_english(old, 0) and reads_as_english(new, 0))
    if is_foreign and ((code := language_asked_for(instruction)) or asks(instruction, "translate")):
        for name, forms in translated_dates(old, code).items() if code else ():
            if not any(form.lower() in new.lower() for form in forms):
                yield Doubt(f"{name} did not become {min(forms)}", [name])
        lost, made = sorted(numbers_in(old) - numbers_in(new)), sorted(numbers_in(new) - numbers_in(old))
        yield from _changes("number", lost, made, instruction)
        return
    is_shortened, is_cut = asks(instruction, *asking.SHORTER), asks(instruction, *asking.REMOVAL)
    # A removal may take facts with it, but no more than what it removes.
    rest = apply_edits(old, [edit for edit in edits if is_cut and not any(map(str.isalnum, edit.text))])
    if not asks(instruction, *asking.ARITHMETIC):
        lost, made = _numbers_missing(rest, new), _numbers_missing(new, old)
        yield from _changes("number", lost, made, instruction, may_drop=is_shortened)
    lost, made = _names_missing(rest, new), _names_missing(new, old)
    lost = [name for name in lost if is_word(name) or not asks(instruction, "spelling", "typo")]
    may_drop = is_shortened or asks(instruction, *asking.OTHER_NAMES)
    made = made[: len(lost)] if asks(instruction, *asking.MORE, "spelling", "typo") else made
    yield from _changes("name", lost, made, instruction, may_drop=may_drop)
    if not asks(instruction, *asking.OTHER_SENSE):
        yield from _changes_of_sense(old, new, instruction, may_drop=is_shortened or is_cut)
    # That is how an answer looks that obeyed the text instead of editing it.
    if (len(new) < len(rest) / 3 and not is_shortened) or (len(own) > 5 and is_unrelated):
        yield Doubt("it has too little to do with the text")
    elif is_shortened and len(new) >= len(old) and not asks(instruction, *asking.MORE):
        yield Doubt("it is no shorter")


def _changes(
    kind: str, lost: Sequence[str], made: Sequence[str], instruction: str, *, may_drop: bool = False
) -> Iterator[Doubt]:
    """A change is asked for if the instruction names what it brings or, where it brings nothing, what it drops."""
    for old, new in zip_longest(lost, made, fillvalue=""):
        if asks(instruction, new or old, (new or old).split()[0]) or (may_drop and not new):
            continue
        reason = f"the {kind} {old} was lost" if old else f"the {kind} {new} was made up"
        yield Doubt(f"{old} became {new}" if old and new else reason, old.split()[:1] + new.split()[:1])


def _numbers_missing(text: str, other: str) -> list[str]:
    """A spelled "one" is too often no number."""
    others = _numbers(other)
    return [it.shown for it in _numbers(text) if not (it.is_among(others) or it.shown.lower().split()[0] == "one")]


def _numbers(text: str) -> list[_Number]:
    numbers = list[_Number]()
    numbers += (_Number(value, "", word) for word, value in _AMOUNTS.items() if re.search(rf"(?i)\b{word}\b", text))
    for written, following in _NUMBER.findall(text):
        value = written.replace(",", "") if written[0].isdigit() else str(_SPELLED.index(written.lower()))
        is_unit = not is_small_word(following) and (len(following) < 4 or is_word(following))
        unit = following * is_unit
        numbers.append(_Number(value, stem_of(unit), f"{written} {unit}".strip()))
    return numbers


def _names_missing(text: str, other: str) -> list[str]:
    """Only a dictionary can tell a name at the start of a sentence."""
    known, names = {word.lower().removesuffix("'s") for word in WORD.findall(other)}, list[str]()
    is_english = reads_as_english(text, 0)
    for found in WORD.finditer(text):
        word, before = found[0].removesuffix("'s"), text[max(0, found.start() - 2) : found.start()]
        is_inside = before.endswith(" ") and (before.islower() or before == ", ")
        if word.lower() not in known and (
            (is_english and may_be_name(word)) or (is_inside and word.istitle() and len(word) > 2)
        ):
            names.append(word)
    return list(dict.fromkeys(names))


def _changes_of_sense(old: str, new: str, instruction: str, *, may_drop: bool) -> Iterator[Doubt]:
    """A negation may go only with its whole clause, and may give way to a word such as "unable"."""
    before, after = ([it for it in clauses_in(text) if NEGATION.search(it)] for text in (old, new))
    implied, implied_now = ({word.lower() for word in _IMPLIED_NEGATION.findall(text)} for text in (old, new))
    things = content_words(new)
    needed = [it for it in before if not may_drop or things & (content_words(it) - content_words(old.replace(it, " ")))]
    words = NEGATION.findall(f"{old} {new}")
    if len(NEGATION.findall(new)) + len(implied_now - implied) < len(needed):
        yield Doubt("a negation was lost, which changes the meaning", words)
    elif len(after) > len(NEGATION.findall(old)) + len(implied - implied_now) and not asks(instruction, *asking.MORE):
        yield Doubt("a negation was added, which changes the meaning", words)
