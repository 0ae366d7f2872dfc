"""The names of days and months, in the languages of Unicode's locale data."""

import re


def _language_asked_for(instruction: str) -> str | None:
    """The code of the one that follows "to", "into" or "in"."""
    from babel import Locale, localedata  # late, since most commands do not need it

    codes = {name.lower(): code for code, name in Locale("en").languages.items() if len(code) == 2}
    named = (codes.get(word) for word in re.findall(r"\b(?:to|into|in) (\w+)", instruction.lower()))
    return next((code for code in named if code and localedata.exists(code)), None)


def translated_dates(english: str, instruction: str) -> dict[str, set[str]]:
    """The days and months that a text names, with their forms in the language asked for. "May" may be a verb."""
    from babel import Locale

    if (code := _language_asked_for(instruction)) in (None, "en"):
        return {}
    own, theirs, found = Locale("en"), Locale(str(code)), {}
    for names, forms in ((own.days, theirs.days), (own.months, theirs.months)):
        for number, name in names["format"]["wide"].items():
            if re.search(rf"\b{name}\b(?<![.!?] May)(?<!^May)", english):
                found[name] = {forms[use]["wide"][number] for use in ("format", "stand-alone")}
    return found
