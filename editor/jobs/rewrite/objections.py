"""Why an answer to an instruction may not be applied. Each reason finishes the sentence "The answer ..."."""

import re

from lacuna.text.english import content_words

NEGATION = re.compile(r"(?i)\b(?:not|no|never|none|nothing|nobody|nowhere|neither|nor|without|cannot)\b|n['’]t\b")
_IMPLIED_NEGATION = re.compile(
    r"(?i)\b(?:un(?!der|til|it|iv|fortun)\w{4,}|in(?:suff|corr|val|elig|acc|adeq)\w+|dis\w{4,}|non\w+|imposs\w+"
    r"|declin\w+|refus\w+|refrain\w*|fail\w*|lack\w*|avoid\w*|prohibit\w*|malfunction\w*|absent|yet)\b"
)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
_CHAT = re.compile(
    r"(?im)\A\W*(?:sure\b|certainly|of course|here(?: is|'s| are)|as an ai|i'm sorry, but|dear \[?\w+)"
    r"|\[(?:your|recipient|insert)[^\]]*\]|^(?:best |kind )?regards,|^sincerely,"
    r"|\b(?:rewritten|revised) (?:text|version)"
)
# What an instruction allows, by the words in it.
_LONGER = r"longer|lengthen|expand|elaborat|detail|continu|\badd\b|\b(?:say|tell|write) more\b"
_LESS = r"short|concise|brief|summar|condens|trim|cut|remov|delet|drop|simplif|title|headline"
_OTHER_LANGUAGE = r"translat|\b(?:in|to|into) [A-Z]\w+(?:ish|ese|an|ch|ic|ek|di)\b"
_OTHER_NUMBERS = r"\d|number|digit|numer|spell|convert|round|doubl|halv|metric|list|fix|bug"
_OTHER_NAMES = r"name|person|anonym|pronoun|case|capital|spell|typo"
_OTHER_SENSE = r"negat|opposite|positive|affirm|revers|invert|agree|accept|optimis|happ"
_OTHER_SIGNATURE = r"nam|case|param|argument|signature|translat|convert|port|rewrite|class|inline|remov|delet"
_SIGNATURE = re.compile(r"\b(?:def|function|func|fn) (\w+\([^()\[\]]*)")
_NUMBER_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_LEAST_SHARED = 0.2


def numbers_in(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


def _spelled_in(text: str) -> set[str]:
    return {str(_NUMBER_WORDS.split("|").index(word)) for word in re.findall(rf"\b({_NUMBER_WORDS})\b", text.lower())}


def longest_answer(old: str, instruction: str, *, is_code: bool) -> int:
    """In characters."""
    if not old:
        return 4000
    return 5 * len(old) + 500 if is_code or asks_for_more(instruction) else 2 * len(old) + 100


def asks_for_more(instruction: str) -> bool:
    return bool(re.search(_LONGER, instruction, re.IGNORECASE))


def objection_to_code(old: str, new: str, instruction: str) -> str | None:
    # Callers depend on these.
    names = {name for header in _SIGNATURE.findall(old) for name in re.findall(r"(?:\A|[(,]) *\**(\w+)", header)}
    renamed = names - set(re.findall(r"\w+", f"{new} {instruction}"))
    if renamed and not re.search(_OTHER_SIGNATURE, instruction, re.IGNORECASE):
        return f"lost the name {min(renamed)}"
    lost = numbers_in(old) - numbers_in(new) - {"0", "1", "2"}
    return (
        f"lost the number {min(lost)}" if lost and not re.search(f"(?i){_OTHER_NUMBERS}|{_LESS}", instruction) else None
    )


def objection_to_prose(old: str, new: str, instruction: str, around: str) -> str | None:
    def allows(*patterns: str) -> bool:
        return any(re.search(pattern, instruction, re.IGNORECASE) for pattern in patterns)

    if any(found[0].lower() not in f"{old} {instruction}".lower() for found in _CHAT.finditer(new)):
        return "talked about the text, or made a letter of it"
    if not old:
        return None
    lost = set() if allows(_LESS) else numbers_in(old) - numbers_in(new) - _spelled_in(new)
    invented = numbers_in(new) - numbers_in(f"{old} {around}") - _spelled_in(old)
    if (lost or invented) and not allows(_OTHER_NUMBERS):
        return f"{'lost' if lost else 'made up'} the number {min(lost or invented)}"
    if allows(_OTHER_LANGUAGE):
        return None
    names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", old))
    if (gone := {name for name in names if name not in new + instruction}) and not allows(_LESS, _OTHER_NAMES):
        return f"lost the name {min(gone)}"
    if NEGATION.search(old) and not (
        NEGATION.search(new) or _IMPLIED_NEGATION.search(new) or allows(_OTHER_SENSE, _LESS)
    ):
        return "dropped a negation, which changes the meaning"
    # That is how an answer looks that obeyed the text instead of editing it.
    own, theirs = content_words(old), content_words(new)
    is_shrunk = len(new) < len(old) / 3 and not allows(_LESS)
    if is_shrunk or (len(own) > 5 and len(own & theirs) < _LEAST_SHARED * min(len(own), len(theirs) or 1)):
        return "had too little to do with the text"
    return None
