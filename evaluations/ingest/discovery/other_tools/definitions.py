"""The rubrics that a search reads reports by: the project's, and any that are defined in what is searched."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from evaluations.core.errors import Problem, Refusal
from evaluations.core.files import VENDORED_FOLDERS, DiskFolder, File, Folder, why_no_folder
from evaluations.ingest.items import Item
from evaluations.readers.own.definition import SUFFIXES, read_definition
from evaluations.rubrics import Rubric, RubricSet
from evaluations.rubrics.own import Definition, OwnRubric
from evaluations.text.decoding import Decoded


def is_definition(file: File) -> bool:
    return file.name.lower().endswith(SUFFIXES)


def definitions_in(folder: Folder) -> Iterator[File]:
    return (file for _, file in folder.walk(lambda inner: inner.name in VENDORED_FOLDERS) if is_definition(file))


def definitions_at(paths: Iterable[Path]) -> Iterator[File]:
    for path in paths:
        if not why_no_folder(path):
            yield from definitions_in(DiskFolder(path))
        elif os.path.isfile(path) and is_definition(file := File.at(path)):  # noqa: PTH113
            yield file


class RubricsInSight(RubricSet):
    """A report may come before its definition. So all files are looked through, but only once a rubric is needed."""

    def __init__(self, known: RubricSet, files: Callable[[], Iterable[File]]) -> None:
        self._known, self._files = known, files

    @cached_property
    def _defined(self) -> dict[str, Definition]:
        defined: dict[str, Definition] = {}
        for file in self._files():
            with suppress(Refusal):  # The search reports it, when it comes to the file.
                definition = _read(file)
                defined.setdefault(definition["rubric"], definition)
        return defined

    @cached_property
    def _by_key(self) -> dict[str, Rubric]:  # type: ignore[override]
        return {**self._known, **{key: OwnRubric(definition) for key, definition in self._defined.items()}}

    def item_for(self, file: File, path: str) -> Item:
        try:
            definition = _read(file)
        except Refusal as refusal:
            return Item(path, problems=[Problem(path, str(refusal))])
        if self._defined.get(definition["rubric"], definition) != definition:
            cause = f"Another file here defines {definition['rubric']} differently, and was used. Keep one of them."
            return Item(path, problems=[Problem(path, cause)])
        return Item(path, definition=definition)


def _read(file: File) -> Definition:
    decoded = Decoded(file.read())
    if decoded.unreadable:
        raise decoded.unreadable
    return read_definition(decoded.text)
