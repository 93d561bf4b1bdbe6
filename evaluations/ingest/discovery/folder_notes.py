"""Reads evalsite.json, which gives a case, a subject, labels and metrics to all that is under its folder."""

import os
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from evaluations.core.errors import Problem, Refusal, quote
from evaluations.core.files import FOLDER_NOTE, File, Folder, join
from evaluations.core.labels import parse_labels, tidy_case
from evaluations.core.storable import storable
from evaluations.ingest.items import NO_NOTE, FolderNote
from evaluations.readers import loose_json
from evaluations.readers.fields import values
from evaluations.readers.formats.reflect import metric_key
from evaluations.text.decoding import decode, normal
from evaluations.text.slugs import slug

ALONE = "It describes the runs under its folder, and none came with it. Upload the folder."
_EXAMPLE = '{"case": "heat pumps", "labels": {"commit": "1624959"}}'


def is_note(file: File) -> bool:
    return file.name.lower() == FOLDER_NOTE


def note_in(folder: Folder, path: str, outer: FolderNote) -> tuple[FolderNote, list[Problem]]:
    """Return the note for a folder, given that of the folders around it, and what could not be read."""
    note, problems = outer, []
    for file in (folder.outer_note, folder.named(FOLDER_NOTE)):
        note = replace(note, own_labels={})
        if file:
            note, causes = _read_over(note, file)
            problems += [Problem(join(path, FOLDER_NOTE), cause) for cause in causes]
    return note, problems


def note_above(path: Path) -> tuple[FolderNote, list[Problem]]:
    """Return the note from the folders that hold a path on disk, up to the root of its repo."""
    folders, folder = [], path.resolve()
    # Unlike Path's, os.path's checks do not raise for a path that is forbidden.
    while folder != folder.parent and not os.path.exists(folder / ".git"):  # noqa: PTH110
        folder = folder.parent
        folders.append(folder)
    note, problems = NO_NOTE, []
    for file in (folder / FOLDER_NOTE for folder in reversed(folders)):
        note = replace(note, own_labels={})
        if os.path.isfile(file):  # noqa: PTH113
            note, causes = _read_over(note, File.at(file))
            problems += [Problem(storable(str(file)), cause) for cause in causes]
    return note, problems


def _read_over(outer: FolderNote, file: File) -> tuple[FolderNote, list[str]]:
    """Return `outer` with this file's values over it, and why any of them were left out."""
    try:
        fields = _fields_of(file)
    except Refusal as refusal:
        return outer, [f"{refusal} Its runs were read without it."]
    stated: dict[str, Any] = {}
    causes = []
    for name, value in fields.items():
        if value is None or name.startswith(("$", "_", "//")):  # A schema or a comment.
            continue
        try:
            if slug(name) not in _READERS:
                raise Refusal(f"It is none of {', '.join(_READERS)}. A commit goes under labels.")
            stated[slug(name)] = _READERS[slug(name)](value)
        except Refusal as refusal:
            causes.append(f"The field {quote(name)} was left out. {refusal}")
    labels = stated.get("labels", {})
    return FolderNote(
        case=stated.get("case") or outer.case,
        subject=stated.get("subject") or outer.subject,
        labels={key: value for key, value in (outer.labels | labels).items() if value},
        metrics=outer.metrics | stated.get("metrics", {}),
        own_labels={key: value for key, value in labels.items() if value},
    ), causes


def _fields_of(file: File) -> dict[str, Any]:
    text = normal(decode(file.read()))
    fragments = list(loose_json.fragments(text))
    for fragment in fragments:
        if fragment.refusal:
            raise fragment.refusal
    if len(fragments) == 1 and isinstance(fragments[0].value, dict):
        return fragments[0].value
    if "".join(text.split()) == "{}":
        return {}
    raise Refusal(f"It must hold one JSON object, such as {_EXAMPLE}.")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | Decimal):
        raise Refusal(f"{quote(values.plain(value))} must be text.")
    return tidy_case(str(value))


def _entries(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal("It must be an object, with a name for each value.")
    return value


def _labels(value: object) -> dict[str, str]:
    pairs = []
    for key, text in _entries(value).items():
        if "=" in key:
            raise Refusal(f"A label's key cannot hold an equals sign, as {quote(key)} does.")
        pairs.append(f"{key}={'' if text is None else _text(text)}")
    return parse_labels(pairs)


def _metrics(value: object) -> dict[str, Any]:
    metrics = {}
    for name, stated in _entries(value).items():
        number = values.count(stated)
        if type(number) in (int, float):
            metrics[metric_key(name)] = number
        elif number is not None:
            raise Refusal(f"{quote(name)} must be a number, not {quote(number)}.")
    return metrics


_READERS: dict[str, Callable[[object], object]] = {
    "case": _text,
    "subject": _text,
    "labels": _labels,
    "metrics": _metrics,
}
