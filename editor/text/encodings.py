"""Bytes to text, and text back to bytes in the form that they came in."""

import codecs
from dataclasses import dataclass
from functools import partial

import chardet

from lacuna.errors import InputError, NothingToDoError

_ADVICE = "name its encoding with --encoding"
# Among the code pages of DOS and the old Mac, one nearly always seems to fit a stray £ or ° better.
_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO


@dataclass(frozen=True)
class Decoded:
    text: str  # with its own line ends, and without a byte order mark
    encoding: str
    mark: str  # the byte order mark, or nothing
    warning: str | None  # that the encoding is a guess


def decode(content: bytes, label: str, encoding: str | None = None) -> Decoded:
    binary, warning = NothingToDoError(f"{label} is a binary file; give a text file."), None
    if not encoding:
        detect = partial(chardet.detect, content, max_bytes=len(content) or 1, encoding_era=_IN_USE)
        # Browsers take the label iso-8859-1 for cp1252, and pages rely on that.
        if (found := detect())["mime_type"] in ("text/html", "text/css") and not content.isascii():
            found = detect(prefer_superset=True)
        if not (encoding := found["encoding"]):
            raise binary
        encoding = "utf-8" if encoding == "ascii" else codec_named(encoding)
        # A file that declares its encoding has a type of its own. Bytes alone prove no code page.
        if not encoding.startswith("utf") and found["mime_type"] == "text/plain":
            warning = f"{label} was read as {encoding}, which is only a guess; if that is wrong, {_ADVICE}."
    # Python's own handling of the mark would write it back in this machine's byte order.
    codec = codec_named(encoding).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if content.startswith("\ufeff".encode(f"{codec}-be")) else "-le"
    try:
        text = content.decode(codec)
        is_faithful = text.encode(codec) == content
    except UnicodeError as error:
        place = f" at byte {error.start}" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{label} is not valid {codec}{place}; {_ADVICE}.") from None
    if "\0" in text:
        raise binary
    if not is_faithful:
        raise InputError(f"{label} would not be written back byte for byte as {codec}; save it as UTF-8 first.")
    return Decoded(text.removeprefix("\ufeff"), codec, "\ufeff" * text.startswith("\ufeff"), warning)


def codec_named(name: str) -> str:
    try:
        "".encode(name), b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        raise InputError(f"'{name[:40]}' is not a text encoding; use a name such as utf-8 or cp1251.") from None
    return codecs.lookup(name).name
