"""Turns labels into keys, so that one label matches however it was dressed."""

import re
import unicodedata
from functools import lru_cache

from evaluations.text.decoding import without_colour

_MARKUP = re.compile(r"</?(?:b|i|em|strong|code|br ?/?)>|&nbsp;")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def slug(label: str) -> str:
    """Return a label as lower-case words joined by underscores: "✅ **Direct & Clear**" is `direct_and_clear`."""
    return _slug(label[:300])


@lru_cache(maxsize=4096)
def _slug(label: str) -> str:
    text = _MARKUP.sub(" ", without_colour(label))
    if not text.isascii():
        undressed = "".join(ch for ch in text if unicodedata.category(ch) not in ("Cf", "So"))
        text = unicodedata.normalize("NFKC", undressed.replace("ℹ", ""))
    return "_".join(re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", text).replace("&", " and ").casefold()))


def label_key(label: str) -> str:
    """Return a slug without numbering in front or a remark in brackets."""
    return _label_key(label[:120])


@lru_cache(maxsize=4096)
def _label_key(label: str) -> str:
    key = slug(re.sub(r"\([^()]*\)", " ", label))
    return re.sub(r"^(?:(?:criteri(?:a|on)_)?\d+_)+", "", key)
