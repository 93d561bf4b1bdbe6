"""Where a skill's path starts, so that it is the same from a checkout, a download or an archive."""

import os

from evaluations.core.files import DiskFolder, Folder, clean_name
from evaluations.readers.skills.directory import skill_file

_CONTAINERS = ("skills", "plugins")


def find(top: Folder) -> tuple[Folder, str]:
    """Return the folder at or under `top` that paths start from, and that folder's own path from the repo's root."""
    if isinstance(top, DiskFolder):
        for parent in (top.path, *top.path.parents):
            if os.path.exists(parent / ".git"):  # noqa: PTH110  (unlike Path's, it does not raise if forbidden)
                return top, clean_name("/".join(top.path.relative_to(parent).parts))
    folder = top
    if _is_container(top):
        return top, top.name
    while not folder.files and not folder.is_repo_root and len(folder.folders) == 1:
        (inner,) = folder.folders.values()
        # An archive usually wraps its repo in one folder. Elsewhere, go in only where a repo shows.
        if _is_container(inner) or not ((folder is top and top.is_archive) or _looks_like_root(inner)):
            break
        folder = inner
    return folder, ""


def _is_container(folder: Folder) -> bool:
    # A folder that repos keep skills in. A repo that is itself called "skills" is not one.
    if folder.is_archive or skill_file(folder) or folder.is_repo_root:
        return False
    return folder.name.startswith(".") or (folder.name in _CONTAINERS and "skills" not in folder.folders)


def _looks_like_root(folder: Folder) -> bool:
    names = [name.lower() for name in (*folder.files, *folder.folders)]
    return folder.is_repo_root or any(n in _CONTAINERS or n.startswith((".", "readme", "licen")) for n in names)
