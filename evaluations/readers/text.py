"""Bytes as editors and shells save them, turned into one kind of text."""

import codecs
import re
import unicodedata
from functools import lru_cache

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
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
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    # A few bad bytes among good UTF-8 are damage, not another encoding.
    if broken * 3 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    return _legacy_encoding(data[:200_000])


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
    text = data.decode(detect_encoding(data), "replace").replace("\ufeff", "")
    return storable(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\x00"))


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def slug(label: str) -> str:
    """A label without its dressing: "✅ **Direct & Clear**" is `direct_and_clear`."""
    return _slug(label[:300])


@lru_cache(maxsize=4096)
def _slug(label: str) -> str:
    undressed = "".join(ch for ch in without_colour(label) if unicodedata.category(ch) not in ("Cf", "So"))
    text = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", undressed.replace("ℹ", "")))
    return "_".join(re.findall(r"[^\W_]+", text.replace("&", " and ").casefold()))


def label_key(label: str) -> str:
    """A slug without numbering in front or a remark in brackets."""
    key = slug(re.sub(r"\([^()]*\)", " ", label[:300]))
    return re.sub(r"^(?:(?:criteri(?:a|on)_)?\d+_)+", "", key)
