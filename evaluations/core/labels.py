"""Labels and cases as people type them: commit=1624959, "heat pumps"."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from evaluations.core.errors import Refusal, quote
from evaluations.core.storable import storable

SHORTEST_HASH = 6
LONGEST_CASE = 10_000  # As typed into a form. A session's question can be a page long.
DIRTY = "dirty"  # The label of runs that were pushed from a repo with uncommitted changes.
SUGGESTED = ("commit", "model", "grader", "prompt_version")


def parse_labels(pairs: Iterable[str]) -> dict[str, str]:
    """Read key=value pairs. An empty value stays in the result: it asks for the label to be removed."""
    labels = {}
    for pair in filter(str.strip, pairs):
        name, equals, value = pair.partition("=")
        key = "_".join(name.split())
        if not equals or not re.fullmatch(r"[\w.-]{1,40}", key):
            raise Refusal(f"{quote(pair)} is not a label. Write KEY=VALUE, with a key of up to 40 letters or digits.")
        if len(value.strip()) > 200:
            raise Refusal(f"The value of the label {key} is longer than 200 characters.")
        labels[key] = storable(value.strip())
    return labels


def is_hash(commit: str) -> bool:
    return bool(re.fullmatch(rf"[0-9a-f]{{{SHORTEST_HASH},}}", commit, re.IGNORECASE))


def is_same_commit(one: str, other: str) -> bool:
    """Say whether two names are of one commit. Either hash may be the shorter."""
    if is_hash(one) and is_hash(other):
        return one[: len(other)].lower() == other[: len(one)].lower()
    return one == other


def tidy_case(case: str) -> str:
    """Return a case's name on one line, with single spaces."""
    return " ".join(storable(case).split())


def case_key(case: str) -> str:
    """Return a short key that is the same for every spelling of a case, or nothing if there is no case."""
    plain = unicodedata.normalize("NFC", tidy_case(case).casefold())
    return hashlib.sha256(plain.encode()).hexdigest()[:16] if plain else ""
