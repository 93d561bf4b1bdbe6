"""Evaluators gather the evidence on one artifact. No Django."""

from dataclasses import replace

from evaluations.evidence import Evidence
from evaluations.files import Folder, join


def gather(kind: str, folder: Folder, path: str = "") -> Evidence:
    """`path` is a skill's, from its repo's root."""
    # Imported here because each compiles many patterns, which commands that judge nothing should not pay for.
    if kind == "session":
        from evaluations.evaluators import session

        return session.gather(folder)
    from evaluations.evaluators import skill

    evidence = skill.gather(folder)
    advice = tuple(replace(item, file=join(path, item.file)) for item in evidence.recommendations)
    return replace(evidence, details={**evidence.details, "path": path}, recommendations=advice)
