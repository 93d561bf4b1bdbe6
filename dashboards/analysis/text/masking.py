"""What is left of a bug's text once the parts that change from run to run are masked."""

import re
import unicodedata

# Stored with each key. After a change here, raise it and rekey in a migration.
VERSION = 1

_STATUS = re.compile(
    r"\b(http|status(?: code)?|error(?: code)?|exit(?: code| status)?|errno|signal|code)[ :=#]+(\d+)\b"
)
_BARE_STATUS = re.compile(r"\b(returned|returns|got|gave|with|an?) (4(?:0[0-9]|1[0-9]|2[2-9])|50[0-4])\b(?! \w+s\b)")
_MASKS = (
    (re.compile(r"\b[a-z][a-z0-9+]{1,12}://([^\s/]+)\S*"), r" \1 "),  # The host says which service failed.
    (re.compile(r"(?<![\w/\\.~*-])(?:[a-z]:|[\w.~*-]*)(?:[/\\][\w.*-]+)+[/\\]?|\b[\w.-]+/(?=\s|$)"), None),
    (re.compile(r"\b(?=[a-f-]*\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*\b"), " ID "),
    (re.compile(r"\b[a-z]+[-_]\d[\w-]*(?:\.\w{1,5})?\b|\b(?:q|us)\d+\b"), " ID "),
    (re.compile(r"(?<![^\W\d])(?<!\d)\d+(?:[.,:]\d+)*(?:st|nd|rd|th)?"), " N "),
    (re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b"), " N "),
)
_PLACEHOLDERS = ("", "n a", "na", "none", "null", "unknown", "tbd", "todo", "not specified", "not applicable")


def normalised(text: str) -> str:
    """Return a text that is the same for texts that differ only in case, spacing and Markdown."""
    return " ".join(re.sub(r"[`*\"'“”‘’]", "", unicodedata.normalize("NFKC", text[:5000]).casefold()).split()).rstrip(
        "."
    )


def says_nothing(text: str) -> bool:
    """Say whether a text is empty, or only stands in for an answer, as "N/A" does."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold())) in _PLACEHOLDERS


def masked(text: str) -> str:
    # 429 and 403 are different faults, so status codes are words here and not numbers.
    result = _BARE_STATUS.sub(r"\1 code\2", _STATUS.sub(r"\1 code\2", normalised(text)))
    for pattern, mask in _MASKS:
        result = pattern.sub(mask or _path, result)
    words = " ".join(re.findall(r"\w+", result))
    # Three ids and five ids are the same complaint.
    return re.sub(r"\b(N|ID|PATH)(?: (?:and |or )?\1\b)+", r"\1", words) or normalised(text)


def _path(match: re.Match[str]) -> str:
    # A slash between two words, as in "read/write", is no path.
    return match[0] if re.fullmatch(r"[^\W\d_]+/[^\W\d_]+\.?|\d+/\d+\.?", match[0]) else " PATH "
