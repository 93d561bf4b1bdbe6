"""The one folder that holds an analysis, however it was wrapped."""

from evaluations.core.errors import Refusal
from evaluations.core.files import Folder


def unwrapped(folder: Folder) -> Folder:
    while True:
        if folder.problems:
            raise Refusal(f"{folder.problems[0].path}: {folder.problems[0].message}".removeprefix(": "))
        if folder.files or len(folder.folders) != 1:
            return folder
        [folder] = folder.folders.values()
