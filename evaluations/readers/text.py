"""Bytes as editors and shells save them, turned into one kind of text."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SURROGATES = re.compile("[\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_MARKUP = re.compile(r"</?(?:b|i|em|strong|code|br ?/?)>|&nbsp;")
_UNUSUAL = re.compile("[\u00a0\u0300-\u036f\u1100-\u11ff\u3099\u309a]")
_PIECE = 100_000
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def detect_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 8, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    if data.isascii():
        return "utf-8"
    broken = foreign = 0
    for text in codecs.iterdecode((data[i : i + _PIECE] for i in range(0, len(data), _PIECE)), "utf-8", "replace"):
        broken += text.count("\ufffd")
        foreign += len(text) - len(text.encode("ascii", "ignore"))
    # A few bad bytes among good UTF-8 are damage, not another encoding.
    if broken * 3 <= foreign or (broken == 1 and _ends_mid_character(data)):
        return "utf-8"
    return _legacy_encoding(data[:200_000])


def _ends_mid_character(data: bytes) -> bool:
    return bool(re.search(rb"[\xe0-\xf4][\x80-\xbf]{1,2}\Z", data[-3:]))


def _legacy_encoding(data: bytes) -> str:
    # Western text has its accents one or two at a time. Detectors often misjudge so little.
    runs = re.findall(rb"[\x80-\xff]+", data)
    if sum(len(run) for run in runs if len(run) > 2) * 2 <= sum(map(len, runs)):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return best.encoding if best else "cp1252"


def decode(data: bytes) -> str:
    """Text with Unix line ends, no byte-order marks, and nothing that a database would refuse."""
    text = data.decode(detect_encoding(data), "replace")
    for old, new in (("\ufeff", ""), ("\r\r\n", "\n"), ("\r\n", "\n"), ("\r", "\n")):
        text = text.replace(old, new)
    text = text.rstrip("\x1a\x00")
    return storable(text)


def storable(text: str) -> str:
    text = text.replace("\0", "\ufffd")
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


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
