"""A document without the bodies of the functions that are not at its gap, in which a draft is quick to check."""

from lacuna.languages.outline import Outline


def brief_sides(outline: Outline, place: int, empty_body: str) -> tuple[str, str]:
    code, sides, at, last = outline.code, ["", ""], 0, len(outline.code[:place].rstrip())
    for scope in outline.scopes:
        (start, end), body = scope.span, scope.header_end
        is_kept = scope.is_type or (start <= place and last <= end) or "global " in code[body:end]
        if is_kept or not at <= body < end:
            continue
        if at <= place < start:
            sides[0], at = sides[0] + code[at:place], place
        sides[start > place] += code[at:body] + empty_body
        at = end
    return sides[0] + code[at:place], sides[1] + code[max(at, place) :]
