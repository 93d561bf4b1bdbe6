"""Bytes as editors and shells save them, turned into one kind of text."""

import codecs
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from evaluations.core.errors import Refusal
from evaluations.core.storable import storable
from evaluations.text.garbled import why_garbled

HEAD_BYTES = 256 * 1024

# Latin-1 fits any bytes, so the library always has an answer. Where it differs from Windows-1252, the text is garbled.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_ENCODINGS += ["cp1252", "latin_1"]
# The library counts escapes, backspaces and backticks against a reading, but logs and Markdown are full of them.
_TO_SPACES = bytes.maketrans(b"\x1b\b`", b"   ")
_CONTROL = re.compile("[\x00-\x07\x0e-\x19\x1c-\x1f\x80-\x9f]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_MARKUP = re.compile(r"</?(?:b|i|em|strong|code|br ?/?)>|&nbsp;")
_UNUSUAL = re.compile("[\u00a0\u0300-\u036f\u1100-\u11ff\u3099\u309a]")
_PIECE = 100_000
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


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
        self.is_binary = len(_CONTROL.findall(text, 0, 8000)) > min(len(text), 8000) / 20
        self.text = storable(text.rstrip("\x1a\x00"))


def decode(data: bytes) -> str:
    """Return text with Unix line ends, no byte-order marks, and nothing that a database would refuse."""
    return Decoded(data).text


def normal(text: str) -> str:
    """One spelling for accents and spaces, so that a report copied from a page equals the file."""
    if text.isascii() or not _UNUSUAL.search(text):
        return text
    return "".join(_composed(piece).replace("\u00a0", " ") for piece in pieces(text))


def _composed(text: str) -> str:
    # Sorting a long run of accents takes quadratic time.
    return "".join(unicodedata.normalize("NFC", text[start : start + 1000]) for start in range(0, len(text), 1000))


def pieces(text: str) -> Iterator[str]:
    """The text in stretches that end at a line break where they can, to work on without copying all of it."""
    start = 0
    while start < len(text):
        end = text.rfind("\n", start, start + _PIECE) + 1 or start + _PIECE
        yield text[start:end]
        start = end


def word_count(text: str) -> int:
    """As `len(text.split())`, without holding every word."""
    count, mid_word = 0, False
    for piece in pieces(text):
        count += len(piece.split()) - (mid_word and not piece[0].isspace())
        mid_word = not piece[-1].isspace()
    return count


def without_colour(text: str) -> str:
    return "".join(_COLOUR.sub("", piece) for piece in pieces(text)) if "\x1b" in text else text


def slug(label: str) -> str:
    """A label without its dressing: "✅ **Direct & Clear**" is `direct_and_clear`."""
    return _slug(label[:300])


@lru_cache(maxsize=4096)
def _slug(label: str) -> str:
    text = _MARKUP.sub(" ", without_colour(label))
    if not text.isascii():
        undressed = "".join(ch for ch in text if unicodedata.category(ch) not in ("Cf", "So"))
        text = unicodedata.normalize("NFKC", undressed.replace("ℹ", ""))
    return "_".join(re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", text).replace("&", " and ").casefold()))


def label_key(label: str) -> str:
    """A slug without numbering in front or a remark in brackets."""
    return _label_key(label[:120])


@lru_cache(maxsize=4096)
def _label_key(label: str) -> str:
    key = slug(re.sub(r"\([^()]*\)", " ", label))
    return re.sub(r"^(?:(?:criteri(?:a|on)_)?\d+_)+", "", key)
