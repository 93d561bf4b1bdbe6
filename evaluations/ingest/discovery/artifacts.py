"""What is graded, as something to store."""

import json
import secrets
from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from evaluations.core import limits
from evaluations.core.errors import Problem, Refusal
from evaluations.core.evidence import Examined
from evaluations.core.files import VENDORED_FOLDERS, File, Folder, join
from evaluations.core.report import fingerprint
from evaluations.evaluators import KEPT_EVIDENCE, KEPT_FOLDER
from evaluations.ingest.discovery.other_tools.layout import FIGURES, result_paths
from evaluations.ingest.items import FoundArtifact, Item, Moment
from evaluations.ingest.repos import Repo
from evaluations.readers.fields.dates import date_in_name
from evaluations.readers.sessions import Session
from evaluations.readers.skills.directory import read_skill
from evaluations.rubrics import BUILT_IN
from evaluations.text.decoding import Decoded, decode

# What a thing is called when it came with no name. Two things that share one of these have nothing in common.
PASTED_TEXT, LOOSE_FILES = "Pasted text", "Loose files"
PLACEHOLDERS = (PASTED_TEXT, LOOSE_FILES)


def session_item(folder: Folder, path: str, session: Session, reports: Collection[str] = ()) -> Item:
    """Return a session's item. `reports` are the paths that belong to runs, and are kept with those."""
    item = Item(path, problems=[Problem(join(path, p.path), p.message) for p in session.problems])
    files = {name: file for name, file in session.files.items() if name not in reports and name != "state.db-shm"}
    files, transcript_metrics = _without_other_tools(folder, files, item)
    database = {name: file for name, file in files.items() if "/" not in name and file.is_database}
    # A checkpoint rewrites the database's bytes but not its rows, so its metrics stand for it.
    others = {name: file for name, file in files.items() if name not in database}
    kept, hashes = _originals({n: f for n, f in others.items() if not n.startswith("sources/")}, item)
    content = {name: hashes.get(name, file.size) for name, file in others.items()}
    digest = fingerprint([content, session.signature])
    for name in kept:
        if name.lower() in ("report.md", "journal.md"):
            _check_encoding(kept[name], join(path, name), item)
    newest = max((file.modified or 0 for name, file in files.items() if "/" not in name), default=None)
    item.artifact = FoundArtifact(
        kind="session",
        key=fingerprint([session.id, session.query]) if session.id else digest,
        name=folder.name or session.id or "session",
        moment=Moment.first(database=session.created_at, name=date_in_name(folder.name), file=newest),
        digest=digest,
        metrics=transcript_metrics | session.measured,
        details={"session_id": session.id, "query": session.query},
        manifest={name: file.size for name, file in files.items()},
        originals=kept | {name: file for name, file in database.items() if _is_readable(file)},
        findings=[
            {"level": "error", "code": "unreadable", "message": f"{p.path}: {p.message}", "line": None}
            for p in session.problems
        ],
    )
    return item


def _without_other_tools(folder: Folder, files: dict[str, File], item: Item) -> tuple[dict[str, File], dict[str, Any]]:
    """Return a session's files less what may hold secrets, and the figures of its transcripts."""
    outputs = result_paths(folder, but="sources")
    if not outputs and FIGURES not in files:
        return files, {}
    from evaluations.ingest.discovery.other_tools import transcripts

    files, problems = transcripts.with_figures(files, item.path)
    item.problems += problems
    return {name: file for name, file in files.items() if name not in outputs}, transcripts.metrics_in(files)


def skill_item(
    folder: Folder, path: str, from_root: str, reports: Collection[str] = (), repo: Repo | None = None
) -> Item:
    skill = read_skill(folder)
    item = Item(path)
    if skill.refusal:
        item.problems.append(Problem(join(path, skill.file.name), str(skill.refusal)))
    # Its results are kept with their runs, masked, and a new round of them makes no new version of the skill.
    left_out = {*reports, *result_paths(folder)}
    files = {name: file for name, file in skill.files.items() if name not in left_out}
    skill.files = files
    kept, hashes = _originals(files, item)
    item.artifact = FoundArtifact(
        kind="skill",
        # At a repo's root the folder's name varies with the download: "tidy", "tidy-main".
        key=from_root or skill.name,
        name=skill.name,
        moment=Moment.first(file=max((file.modified or 0 for file in files.values()), default=None)),
        digest=fingerprint({name: hashes.get(name, file.size) for name, file in files.items()}),
        metrics=skill.metrics,
        details={"description": skill.description[:2000], "file": skill.file.name, "folder": folder.name},
        manifest={name: file.size for name, file in files.items()},
        originals=kept,
        findings=[asdict(finding) for finding in skill.findings],
        source=repo.source(from_root) if repo else replace(Repo(folder).source(""), path=from_root),
        repo=repo,
    )
    return item


def examined_item(examined: Examined, path: str, subject: str = "") -> Item:
    """Return an output, an analysis or a story's trial, with its evidence as one more file."""
    evidence, item = examined.evidence, Item(path)
    kind = BUILT_IN[evidence.rubric].grades
    files = {name: file for name, file in examined.files.items() if name.partition("/")[0] != KEPT_FOLDER}
    kept, hashes = _originals(files, item)
    if examined.note:
        item.notes.append(Problem(path, examined.note))
    content = sorted(hashes.get(name, str(file.size)) for name, file in files.items())
    # Every trial is another attempt, even where it ends as the last one did.
    version = secrets.token_hex(6) if kind == "story" else fingerprint([content, evidence.variant])[:12]
    name = subject if subject and kind == "output" else evidence.name
    is_nameless = kind != "story" and not subject and name in PLACEHOLDERS
    name = f"{name} {version[:6]}" if is_nameless else name
    # Stories that share a subject are still different stories.
    key = f"{subject}: {name}" if kind == "story" and subject not in ("", name) else subject or name
    record = json.dumps(replace(evidence, name=name, version=version).to_json()).encode()
    kept = (files if kind != "analysis" else kept) | {f"{KEPT_FOLDER}/{KEPT_EVIDENCE}": File.of(KEPT_EVIDENCE, record)}
    item.artifact = FoundArtifact(
        kind=kind,
        key=key,
        name=name,
        moment=Moment.first(report=datetime.now(UTC).replace(microsecond=0)),
        digest=kept[f"{KEPT_FOLDER}/{KEPT_EVIDENCE}"].sha256(),
        metrics=evidence.metrics,
        details={"version": version, "subject": subject or name, "is_nameless": is_nameless},
        manifest={name: file.size for name, file in (files | kept).items()},
        originals=kept,
    )
    return item


def _check_encoding(file: File, path: str, item: Item) -> None:
    """Tell the sender if one of a session's texts has an unreadable stretch, or was not Unicode."""
    decoded = Decoded(file.read())
    if decoded.unreadable:
        item.problems.append(Problem(path, str(decoded.unreadable)))
    elif decoded.note:
        item.notes.append(Problem(path, decoded.note))


def _is_readable(file: File) -> bool:
    # A database that is damaged in its archive cannot be kept, and must not cost the session its reflection.
    try:
        file.sha256()
    except Refusal:
        return False
    return True


def _originals(files: dict[str, File], item: Item) -> tuple[dict[str, File], dict[str, str]]:
    """Return the files worth keeping, and a hash of each that does not depend on how its text was saved."""
    kept, hashes = {}, {}
    for name, file in files.items():
        if file.is_bulky or file.opener is None or not set(name.split("/")).isdisjoint(VENDORED_FOLDERS):
            continue
        try:
            is_prose = name.lower().endswith(".md") and file.size < limits.MIB
            hashes[name] = fingerprint(decode(file.read())) if is_prose else file.sha256()
            kept[name] = file
        except Refusal as refusal:
            if (problem := Problem(join(item.path, name), str(refusal))) not in item.problems:
                item.problems.append(problem)
    return kept, hashes
