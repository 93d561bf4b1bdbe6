"""The word that stands for a piece of inline code, so that rules can read "install `x==1.2`"."""

import re

_FILE = re.compile(r"[^\s`]*(?:\w\.[a-z]{1,5}|[\w>}\]]/[^\s`]*)")
_KINDS = {
    "PINNED": re.compile(r"\w==\d|\w[@:]v?\d{1,4}\.\d{1,4}\.\d|@sha256:|\bnpm ci\b|--(?:frozen|locked|require-hashes)"),
    "SEEDED": re.compile(r"(?i)(?:seed|random_state) ?[(= ] ?\d|temperature ?[=:] ?0(?!\.\d{0,3}[1-9])"),
    "LOCALE": re.compile(r"\b(?:TZ|LC_ALL|SOURCE_DATE_EPOCH)="),
    "LATEST": re.compile(r"^[@:]?latest$"),
    "CAPTURE": re.compile(r"\btee |[ 2&]>>? ?[\w./-]{1,80}\.(?:log|txt|out)\b"),
    "GUARDED": re.compile(r"(?i)\bif not exists\b|\bon conflict\b|\bmkdir -p\b|exist_ok=True"),
    "DIFF": re.compile(r"^(?:git )?diff\b"),
    "NOVERIFY": re.compile(r"--no-verify\b"),
    "TESTRUN": re.compile(r"\bpytest\b|^(?:npm|pnpm|yarn|cargo|go|make|mvn|dotnet) (?:run )?test\b"),
}
# One character each, which survives lower-casing and that no prose has.
MARKS = {word: chr(0xFDD0 + number) for number, word in enumerate(("FILE", "CODE", "QUOTE", *_KINDS))}


def mark(code: str) -> str:
    if _FILE.fullmatch(code) and not _KINDS["PINNED"].search(code):
        return MARKS["FILE"]
    return MARKS[next((word for word, pattern in _KINDS.items() if pattern.search(code)), "CODE")]
