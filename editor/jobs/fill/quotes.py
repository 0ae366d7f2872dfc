"""Quotations that a fill in prose has to close."""

import re

from lacuna.jobs.fill.shapes import Place

_PARAGRAPH_BREAK = r"\n *\n"


def open_quote(text: str) -> str:
    """The mark that would close the quotation in which a text ends, if it ends in one."""
    closer = ""
    for mark in re.finditer(r"[“”\"]", paragraph := re.split(_PARAGRAPH_BREAK, text)[-1]):
        opens = mark[0] == "“" or (mark[0] == '"' and not re.search(r"[^\s(\[—]", paragraph[: mark.start()][-1:]))
        closer = {"“": "”", '"': '"'}[mark[0]] if opens else ""
    return closer


def closing(fill: str, place: Place) -> str:
    """What to add to a fill, where it ends a sentence or its paragraph inside a quotation that nothing closes."""
    closer, rest = open_quote(place.before + fill), re.split(_PARAGRAPH_BREAK, place.after)[0]
    following = re.search(r"[“”\"]", rest)
    if not closer or (following and not open_quote(f"{fill[-1:]}{rest[: following.end()]}")):
        return ""
    if re.search(r"[.!?…]\Z", fill):
        return closer
    return f".{closer}" if not rest.strip() and fill[-1:].isalnum() else ""
