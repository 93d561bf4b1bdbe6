"""Evaluators gather the evidence on one artifact. No Django."""

import json
from dataclasses import replace

from evaluations.core.evidence import Evidence
from evaluations.core.files import Folder, join

# Their evidence rests on a secret since masked, on code that was run, or on a live app, so it is kept as a file.
EXAMINED_KINDS = ("output", "analysis", "story")
KEPT_FOLDER, KEPT_EVIDENCE = ".evalsite", "evidence.json"


def gather(kind: str, folder: Folder, path: str = "") -> Evidence:
    """Gather the evidence in a folder. `path` is a skill's, from its repo's root."""
    if kind in EXAMINED_KINDS:
        with folder.folders[KEPT_FOLDER].files[KEPT_EVIDENCE].open() as stream:
            return Evidence.from_json(json.load(stream))
    # Imported here because each compiles many patterns, which commands that judge nothing should not pay for.
    if kind == "session":
        from evaluations.evaluators import session

        return session.gather(folder)
    from evaluations.evaluators import skill

    evidence = skill.gather(folder)
    advice = tuple(replace(item, file=join(path, item.file)) for item in evidence.recommendations)
    return replace(evidence, details={**evidence.details, "path": path}, recommendations=advice)
