"""Bytes as editors and shells save them, turned into one kind of text."""

import codecs
import math
import re
import unicodedata
from collections.abc import Iterator

from evaluations.core.errors import Refusal
from evaluations.core.storable import storable

HEAD_BYTES = 256 * 1024

# Latin-1 fits any bytes, so the library always has an answer. Where it differs from Windows-1252, the text is garbled.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_ENCODINGS += ["cp1252", "latin_1"]
# The library counts escapes, backspaces and backticks against a reading, but logs and Markdown are full of them.
_TO_SPACES = bytes.maketrans(b"\x1b\b`", b"   ")
_CONTROL = re.compile("[\x00-\x07\x0e-\x19\x1c-\x1f\x80-\x9f]")
_BINARY_STARTS = (
    b"%PDF-",
    b"PK\3\4",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x1f\x8b",
    b"\x7fELF",
    b"SQLite format 3\0",
)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_UNUSUAL = re.compile("[\u00a0\u0300-\u036f\u1100-\u11ff\u3099\u309a]")
_PIECE = 100_000

_ADVICE = "Save all of it as UTF-8, and send it again."
PARTLY_UTF16 = f"It mixes encodings: part is UTF-16, and part is not, so that part is unreadable. {_ADVICE}"
_NUL = re.compile("\0")
_CONTROL_BYTE = re.compile("[\x80-\x9f]")

# How UTF-8 looks in Windows-1252: "Ã©" for "é", "â€”" for a dash, or two characters of another script in a row.
# One such sequence of any kind would not do, since "groß“" is one too.
_TAIL = f"[{bytes(range(0x80, 0xC0)).decode('cp1252', 'ignore')}\x80-\x9f]"
_UTF8_AS_WESTERN = re.compile(f"[ÂÃ]{_TAIL}|[âïð]{_TAIL}{{2}}|(?:[Ä-ß]{_TAIL}|[à-î]{_TAIL}{{2}}){{2}}")

# UTF-16 reads ASCII two bytes at a time, and the other byte order with each NUL on the wrong side. Either gives
# ideographs mixed with characters that real Chinese and Japanese hardly use. Kana (U+30xx) are left out.
_HIGH_BYTES = [high for high in b"\n\r" + bytes(range(0x20, 0x7F)) if high != 0x30]
_BYTE_PAIRS = "".join(
    rf"\u{high:02x}00\u{high:02x}0a\u{high:02x}0d\u{high:02x}20-\u{high:02x}7e" for high in _HIGH_BYTES
)
_ASCII_AS_UTF16 = f"[{_BYTE_PAIRS}]{{3,}}"
_IDEOGRAPH = re.compile("[\u3400-\u7e7e]")
_RARE = re.compile("[\u0a00-\u0a7e\u0d00\u2000\u2061-\u206f\u2c00-\u2e7e\u3400-\u4dff]")


def detect_encoding(data: bytes) -> str:
    """Return the name of the codec that reads these bytes. Nothing else in Evalsite chooses one."""
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data.translate(_TO_SPACES),
        cp_isolation=_ENCODINGS,
        threshold=math.inf,  # Rank the encodings, and rule none out for looking untidy.
        steps=16,  # Many short samples are quicker than the default, and one table or rule sways them less.
        chunk_size=32,
        preemptive_behaviour=False,  # A report may quote "charset=…" from the work that it grades.
    )
    # The library ranks by tidiness, and may find a garbled "€1" tidier than the real one. Sound UTF-8 goes first.
    best = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset or "\0" in str(match))
    return codecs.lookup(best.encoding).name.replace("ascii", "utf-8")


def encoding_of_head(head: bytes) -> str:
    """Return the encoding of a stream, given its first `HEAD_BYTES`, which may stop in the middle of a character."""
    if len(head) >= HEAD_BYTES:
        # In each of the encodings, a character begins where two ASCII bytes stand at a multiple of four.
        starts = (start for start in range(HEAD_BYTES - 4, 0, -4) if head[start : start + 2].isascii())
        head = head[: next(starts, HEAD_BYTES)]
    return detect_encoding(head)


def encoding_note(encoding: str) -> str:
    """Return what to tell the sender of a file in this encoding. Unicode needs no note."""
    if encoding.startswith("utf"):
        return ""
    name = "Windows-1252" if encoding == "cp1252" else "Latin-1"
    return f"It is not Unicode, so it was read as {name}. If any letters look wrong, save it as UTF-8."


class Decoded:
    """A file's text, with what its sender should know about how it was read."""

    def __init__(self, data: bytes) -> None:
        self.encoding = detect_encoding(data)
        self.note = encoding_note(self.encoding)
        text = data.decode(self.encoding, "replace")
        self.has_byte_order_mark = text.startswith("\ufeff") or self.encoding in ("utf-16", "utf-32")
        for old, new in (("\ufeff", ""), ("\r\r\n", "\n"), ("\r\n", "\n"), ("\r", "\n")):
            text = text.replace(old, new)
        self.unreadable: Refusal | None = why_garbled(text, self.encoding)
        has_many_controls = len(_CONTROL.findall(text, 0, 8000)) > min(len(text), 8000) / 20
        self.is_binary = has_many_controls or data.startswith(_BINARY_STARTS)
        self.text = storable(text.rstrip("\x1a\x00"))


def decode(data: bytes) -> str:
    """Return text with Unix line ends, no byte-order marks, and nothing that a database would refuse."""
    return Decoded(data).text


def why_garbled(text: str, encoding: str) -> Refusal | None:
    """Return the cause and line of a stretch that cannot be read, or None if all of the text is sound."""
    if match := _NUL.search(text):
        cause = (
            "It has NUL bytes, so it is damaged or it mixes encodings, "
            f"as when PowerShell appends UTF-16 to a UTF-8 log. {_ADVICE}"
        )
    elif encoding.startswith("utf-16") and (match := _other_encoding_in_utf16(text)):
        cause = PARTLY_UTF16
    elif not encoding.startswith("utf") and (match := _UTF8_AS_WESTERN.search(text)):
        cause = f"It mixes encodings: this part is UTF-8, and another part is not, or is damaged or cut off. {_ADVICE}"
    elif not encoding.startswith("utf") and (match := _CONTROL_BYTE.search(text)):
        cause = f"It is unreadable: its encoding is not UTF-8, UTF-16, UTF-32 or Windows-1252. {_ADVICE}"
    else:
        return None
    return Refusal(cause, text.count("\n", 0, match.start()) + 1)


def _other_encoding_in_utf16(text: str) -> re.Match[str] | None:
    for match in re.finditer(_ASCII_AS_UTF16, text):
        if _IDEOGRAPH.search(match[0]) and _RARE.search(match[0]):
            return match
    return re.search("\ufffe", text)  # A byte-order mark, the wrong way round.


def normal(text: str) -> str:
    """Return the text with one spelling for accents and spaces, so that a report copied from a page equals the file."""
    if text.isascii() or not _UNUSUAL.search(text):
        return text
    return "".join(_composed(piece).replace("\u00a0", " ") for piece in pieces(text))


def _composed(text: str) -> str:
    # Sorting a long run of accents takes quadratic time.
    return "".join(unicodedata.normalize("NFC", text[start : start + 1000]) for start in range(0, len(text), 1000))


def unfenced(text: str) -> str:
    """Return text without a code fence round the whole of it, as a chat leaves. Its lines keep their numbers."""
    is_fenced = text.lstrip().startswith("```") and text.rstrip().endswith("\n```")
    return re.sub(r"```.*", "", text.rstrip().removesuffix("```"), count=1) if is_fenced else text


def pieces(text: str) -> Iterator[str]:
    """Yield the text in stretches that end at a line break where they can, to work on without copying all of it."""
    start = 0
    while start < len(text):
        end = text.rfind("\n", start, start + _PIECE) + 1 or start + _PIECE
        yield text[start:end]
        start = end


def without_colour(text: str) -> str:
    return "".join(_COLOUR.sub("", piece) for piece in pieces(text)) if "\x1b" in text else text
