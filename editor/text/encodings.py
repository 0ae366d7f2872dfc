"""Bytes to text, and text back to bytes in the form that they came in."""

import codecs
from dataclasses import dataclass

import chardet

from lacuna.errors import InputError, NothingToDoError

_CERTAIN = 0.8  # the confidence of a byte order mark, a declaration or valid UTF-8
_LIKELY = 0.12  # below this, a few accents or signs fit a dozen code pages equally well
_WESTERN = ("en", "fr", "de", "es", "it", "pt", "nl", "sv", "da", "no", "fi", "is", "ga", "id", "ms")
_ADVICE = "name its encoding with --encoding"
_LIKE_ASCII = ("utf-7", "hz")  # code can spell their escapes by chance


@dataclass(frozen=True)
class Decoded:
    text: str  # with its own line ends, and without a byte order mark
    encoding: str
    mark: str  # the byte order mark, or nothing
    warning: str | None


def decode(content: bytes, label: str, encoding: str | None = None) -> Decoded:
    binary, warning = NothingToDoError(f"{label} is a binary file; give a text file."), None
    if not encoding:
        found = chardet.detect(content, max_bytes=len(content) or 1, exclude_encodings=_LIKE_ASCII)
        if not (encoding := found["encoding"]):
            raise binary
        if content.isascii() and (encoding == "ascii" or found["confidence"] < _CERTAIN):
            encoding = "utf-8"
        elif found["confidence"] < _CERTAIN:
            if found["confidence"] >= _LIKELY and found["language"] not in _WESTERN:
                raise InputError(f"{label} is not UTF-8, and may be {encoding}; {_ADVICE}.")
            encoding = "cp1252"
            warning = f"{label} is not UTF-8 and was read as Windows-1252; if that is wrong, {_ADVICE}."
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
