"""Bytes to text, and text back to bytes in the form that they came in."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass

from lacuna.model.errors import InputError, LacunaError

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_DECLARATION = re.compile(
    rb"\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
    rb"|\A<\?xml[^>]*encoding=[\"']([-\w.]+)|<meta[^>]*charset=[\"']?([-\w.]+)"
)
_SAMPLE_BYTES = 8000


class BinaryFileError(InputError):
    pass


@dataclass(frozen=True)
class Form:
    encoding: str = "utf-8"
    has_mark: bool = False

    def encode(self, text: str, label: str) -> bytes:
        try:
            return ("\ufeff" * self.has_mark + text).encode(self.encoding)
        except UnicodeEncodeError as error:
            raise LacunaError(
                f"{label} is in {self.encoding}, which cannot hold {error.object[error.start]!r}, "
                "so nothing was written; save it as UTF-8 first."
            ) from None


@dataclass(frozen=True)
class Decoded:
    text: str  # with its own line ends, and without a byte order mark
    form: Form
    warning: str | None = None


def decode(content: bytes, label: str, encoding: str | None = None) -> Decoded:
    marked = next((name for name in _MARKED if content.startswith("\ufeff".encode(name))), None)
    if encoding:
        return _decoded(content, label, _explicit(codec_named(encoding), marked, content))
    if wide := marked or _unmarked_utf16(content):
        return _decoded(content, label, wide)
    if _is_binary(content):
        raise BinaryFileError(f"{label} is a binary file; give a text file.")
    if declared := _declared(content):
        return _decoded(content, label, declared)
    with suppress(UnicodeDecodeError):
        return Decoded(content.decode(), Form())
    if not _may_be_western(content):
        raise InputError(f"{label} is neither UTF-8 nor Windows-1252; name its encoding with --encoding.")
    warning = f"{label} is not UTF-8 and was read as Windows-1252; if that is wrong, name its encoding with --encoding."
    return Decoded(content.decode("cp1252"), Form("cp1252"), warning)


def codec_named(name: str) -> str:
    try:
        "".encode(name), b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        raise InputError(
            f"'{name[:40]}' is not a text encoding; use a name such as utf-8, cp1251 or shift_jis."
        ) from None
    return codecs.lookup(name).name


def _explicit(codec: str, marked: str | None, content: bytes) -> str:
    """Python's plain UTF-16 and UTF-32 would write their own byte order."""
    if codec in ("utf-16", "utf-32"):
        found = marked or _unmarked_utf16(content) or ""
        return found if found.startswith(codec) else f"{codec}-le"
    return codec.removesuffix("-sig")


def _decoded(content: bytes, label: str, encoding: str) -> Decoded:
    try:
        text = content.decode(encoding)
        is_faithful = text.encode(encoding) == content
    except UnicodeError as error:
        place = f" at byte {error.start}" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{label} is not valid {encoding}{place}; name its true encoding with --encoding.") from None
    if "\0" in text:
        raise BinaryFileError(f"{label} is a binary file; give a text file.")
    if not is_faithful:
        raise InputError(f"{label} would not be written back byte for byte as {encoding}; save it as UTF-8 first.")
    return Decoded(text.removeprefix("\ufeff"), Form(encoding, text.startswith("\ufeff")))


def _declared(content: bytes) -> str | None:
    if found := _DECLARATION.search(content[:1024]):
        with suppress(InputError):
            codec = codec_named(next(filter(None, found.groups())).decode())
            # A declaration that could be read as ASCII cannot be in a wide encoding.
            is_wide = codec.startswith(("utf-16", "utf-32"))
            # Markup in a program's strings says nothing about the program's own file.
            is_quoted = found[3] and not content.lstrip().startswith(b"<")
            return None if is_wide or is_quoted else codec.removesuffix("-sig")
    return None


def _unmarked_utf16(content: bytes) -> str | None:
    """In mostly Latin text, every second byte is zero."""
    sample = content[:_SAMPLE_BYTES]
    for encoding, high, low in (("utf-16-le", sample[1::2], sample[::2]), ("utf-16-be", sample[::2], sample[1::2])):
        if len(content) % 2 == 0 and high.count(0) > len(high) * 0.6 and not _is_binary(low.replace(b"\0", b" ")):
            return encoding if low.count(0) < len(low) / 10 else None
    return None


def _is_binary(content: bytes) -> bool:
    sample = content[:_SAMPLE_BYTES]
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]", sample))
    return b"\0" in content or controls > max(2, len(sample) / 20) or sample.startswith(b"%PDF-")


def _may_be_western(content: bytes) -> bool:
    """Western text has its accents in ones and twos. Other scripts come in runs, and so does damaged UTF-8."""
    if re.search(rb"[\x81\x8d\x8f\x90\x9d]|\xe2\x80[\x93-\xa6]", content):
        return False
    runs = re.findall(rb"[\x80-\xff]+", re.sub(rb"([\x85\x95-\x97\xa0\xb7])\1+", rb"\1", content))
    in_utf8 = sum(bool(re.fullmatch(rb"(?:[\xc2\xc3][\x80-\xbf])+", run)) for run in runs)
    return sum(len(run) for run in runs if len(run) > 3) <= sum(map(len, runs)) / 3 and in_utf8 < len(runs) / 2
