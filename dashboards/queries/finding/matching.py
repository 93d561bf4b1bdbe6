"""Matches typed words in the database, whatever their letter case and accents."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from django.db.models import BooleanField, Exists, Func, OuterRef, Q
from django.db.models.fields.json import KeyTextTransform

from evaluations.core.labels import is_hash
from evaluations.core.storable import storable
from evaluations.models import Label

_MOST_WORDS, _LONGEST_WORD = 10, 200
_ACCENT = "[\u0300-\u036f]"  # One that is written apart from its letter.
_STROKED = str.maketrans("øłđħıς", "oldhiσ")  # Unicode does not take these apart.
_ALPHABETS = range(0x41, 0x2000)  # From Latin to Greek with its accents. Later scripts have no accents to ignore.
QUESTION = KeyTextTransform("query", "snapshot__details")


def words_in(text: str) -> list[str]:
    composed = unicodedata.normalize("NFC", storable(text.replace("\0", "")))
    words = (word.strip('"“”')[:_LONGEST_WORD] for word in composed.split()[:_MOST_WORDS])
    return [word for word in words if word]


def _bare(letter: str) -> str:
    return re.sub(_ACCENT, "", unicodedata.normalize("NFD", letter.lower())).translate(_STROKED)


@cache
def _spellings() -> dict[str, str]:
    """Return every form of each bare letter."""
    forms: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, _ALPHABETS)):
        forms[_bare(letter)] += letter
    return dict(forms)


class Holds(Func):
    """Is true where a text holds the word. "cafe" finds "Café", and "CAFÉ" finds "cafe"."""

    output_field = BooleanField()

    def __init__(self, text: Any, word: str) -> None:
        super().__init__(text)
        self.bare = "".join(map(_bare, word))
        forms = (_spellings().get(_bare(letter)) for letter in word)
        parts = (f"[{known}]" if known else re.escape(letter) for letter, known in zip(word, forms, strict=True))
        self.pattern = f"{_ACCENT}*".join(parts)

    def as_postgresql(self, compiler: Any, connection: Any, **_: Any) -> Any:
        text, given = compiler.compile(self.source_expressions[0])
        return f"(coalesce({text}, '') ~ %s)", (*given, self.pattern)

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        # Its regular expressions run in Python, so only texts that are not plain ASCII are given to them.
        text, given = compiler.compile(self.source_expressions[0])
        is_plain = f"length({text}) = length(CAST({text} AS BLOB))"
        sql = f"(CASE WHEN {is_plain} THEN instr(lower({text}), %s) > 0 ELSE coalesce({text} REGEXP %s, 0) END)"
        return sql, (*given, *given, *given, self.bare, *given, self.pattern)


def in_any(word: str, *texts: Any) -> Q:
    return Q(*(Holds(text, word) for text in texts), _connector=Q.OR)


def of_run(word: str) -> Q:
    """Match the runs that a word describes. KEY=VALUE is a whole label, where a commit may be short or whole."""
    labels = Label.objects.filter(run=OuterRef("pk"))
    in_text = in_any(word, "name", "subject", "case", "domain") | Q(Holds(QUESTION, word), snapshot__isnull=False)
    key, equals, value = word.partition("=")
    described = in_text | Q(Exists(labels.filter(Holds("value", word))))
    if word.endswith(":"):  # As in "commit: c1".
        key, equals = word[:-1], "="
    if not (equals and key):
        return described
    is_value = Q(value__iexact=value) if value else Q()
    if is_hash(value):
        shorter = [value[:length].lower() for length in range(len(value)) if is_hash(value[:length])]
        is_value = Q(value__istartswith=value) | Q(value__in=shorter)
    return described | Q(Exists(labels.filter(is_value, key__iexact=key)))
