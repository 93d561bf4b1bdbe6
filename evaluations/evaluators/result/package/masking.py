"""Keeps an analysis's secrets out of what is stored, printed or sent. Data files are kept as they are."""

import re
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.evidence import Evidence
from evaluations.core.files import File
from evaluations.evaluators.result.code.script import DATA_SUFFIXES
from evaluations.evaluators.result.package.contents import Package, base, suffix
from evaluations.evaluators.shared.secrets.scanner import scan, without
from evaluations.text.decoding import Decoded

_PRIVATE = re.compile(
    r"\.env(?:\..*|rc)?|\.renviron|\.netrc|\.pgpass|id_(?:rsa|ed25519)|.*\.(?:pem|key)|(?:credentials|secrets?)\..*"
)


def is_private(path: str) -> bool:
    return bool(_PRIVATE.fullmatch(base(path)))


def keep(package: Package) -> dict[str, File]:
    """Return the files to store. Notes their secrets in the package, since one file's secret may be repeated in
    another.
    """
    kept, masked = dict(package.files), {}
    for path, file in package.files.items():
        try:
            if text := _text(package, path):
                scanned = scan(text, file.name)
                package.secrets |= scanned.values
                masked[path] = (text, scanned.text)
        except Refusal:  # What could not be scanned is not stored.
            kept[path] = File(file.name, file.size)
    for path, (text, clean) in masked.items():
        if (clean := without(clean, package.secrets)) != text:
            kept[path] = File.of(kept[path].name, clean.encode())
    return kept | {path: File(file.name, file.size) for path, file in package.files.items() if is_private(path)}


def _text(package: Package, path: str) -> str:
    """Return whether or not the rules read it: settings, tests and code in other languages hold secrets too."""
    file = package.files[path]
    is_data = path in package.data or (
        path in package.unread and suffix(path) in DATA_SUFFIXES and path not in package.texts
    )
    if (is_data and not is_private(path)) or file.is_bulky or file.opener is None:
        return ""
    decoded = Decoded(file.read())
    return "" if decoded.is_binary and path not in package.texts else decoded.text


def masked(evidence: Evidence, secrets: set[str]) -> Evidence:
    """Findings quote the analysis, as in "The code reads https://…"."""

    def hide(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: inner if key in ("rubric", "key") else hide(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [hide(inner) for inner in value]
        return without(value, secrets) if isinstance(value, str) else value

    return Evidence.from_json(hide(evidence.to_json())) if secrets else evidence
