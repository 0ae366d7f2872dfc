"""Where sentences end.

Splitting libraries are made for finished text. They take a quotation as one sentence, or cannot say whether a draft's
last sentence is over, and they read "me." or "14." as no end.
"""

import re

_STOP = re.compile(r"(?<![.!?…])([.!?…]++[\"'”’»)]*+)(?=\s+(\S?))|[。！？]+[」』”）]*")
_BARE_BREAK = re.compile(r"(?<=[^\s.!?…。！？\"”’»)])\n *(?=[A-Z][a-z]|[-*•] |\d+[.)] )")
_CROWDED_STOP = re.compile(r"(?<=[a-z]{2}[.!?])[^\sa-z.!?,\"'”’»)]")  # by a footnote's number, say
_LAST_WORD = re.compile(r"[\w'’]*\Z")
_NEVER_LAST = {"Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Fig", "vs", "cf", "al"}
_MAYBE_LAST = {"etc", "eg", "ie", "approx", "Inc", "Ltd", "Co", "Jr", "Sr"}
# Each is also a word or a name, or often ends a sentence.
_MAYBE_SHORT = {
    *("St", "al", "No", "Gen", "Col", "Maj", "Capt", "Lt", "Sgt", "Rev", "Sen", "Rep", "Gov", "Pres", "Hon", "Mx"),
    *("Mme", "Messrs", "Ave", "Rd", "Dept", "Univ", "Corp", "Bros", "Vol", "Ch", "Sec", "Eq", "pp", "incl", "est"),
    *_MAYBE_LAST,
}
_LONGEST_ABBREVIATION = 8


def sentence_ends(text: str) -> list[int]:
    """The offset after each stop and its closing marks. A stop needs white space after it, as "3." may go on."""
    return [stop.end() for stop in _STOP.finditer(text) if not stop[1] or _is_end(text, stop)]


def doubtful_ends(text: str) -> list[int]:
    """Where a reader might split the text otherwise: after an abbreviation, or at a line's end that has no stop."""
    stops = [stop.end() for stop in _STOP.finditer(text) if stop[1] and stop[2] and _is_doubtful(text, stop)]
    return sorted(stops + [found.start() for each in (_BARE_BREAK, _CROWDED_STOP) for found in each.finditer(text)])


def sentences_in(text: str) -> list[str]:
    """Each with the white space before it. The last may be unfinished."""
    ends = sentence_ends(text)
    parts = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if part.strip()]


def sentence_around(text: str, span: tuple[int, int], reach: int) -> tuple[int, int]:
    """The span, with the rest of the sentences that it cuts, as far as its own lines go and `reach` allows."""
    before = text[max(0, span[0] - reach) : span[0]].rpartition("\n")[2]
    head = before[max(sentence_ends(f"{before}X"), default=0) :].lstrip()
    near = text[span[0] : span[1] + reach]
    ends = [*sentence_ends(f"{near} "), *(found.start() for found in re.finditer(r"\n|\Z", near))]
    end = min(at for at in ends if at >= span[1] - span[0])
    return span[0] - len(head) * any(map(str.isalpha, head)), span[0] + end


def _is_end(text: str, stop: re.Match[str]) -> bool:
    """A lone full stop ends a sentence even before a small letter, which is then a slip."""
    goes_on = stop[2].islower()
    if stop[1] != ".":
        return not goes_on
    word = _word_before(text, stop)
    return not (_is_initial(word) or word in _NEVER_LAST or (goes_on and word in _MAYBE_LAST))


def _is_doubtful(text: str, stop: re.Match[str]) -> bool:
    if stop[1] != ".":
        return not stop[2].islower() and stop[1].startswith(("..", "…"))
    word = _word_before(text, stop)
    if _is_end(text, stop):
        return word in _MAYBE_SHORT or stop[2].islower() or stop[2].isdigit()
    return not stop[2].islower() and (_is_initial(word) or word in _MAYBE_SHORT)


def _word_before(text: str, stop: re.Match[str]) -> str:
    word: str = _LAST_WORD.findall(text[max(0, stop.start() - _LONGEST_ABBREVIATION) : stop.start()])[0]
    return word.lstrip("'’")


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word.isalpha() and word != "I"
