"""A transcript as something to store: its figures and its first request, and none of its other text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from evaluations.core.errors import Problem
from evaluations.core.files import File, join, natural
from evaluations.core.report import fingerprint
from evaluations.ingest.discovery.other_tools.layout import FIGURES
from evaluations.ingest.discovery.other_tools.masking import Masker
from evaluations.ingest.items import FoundArtifact, Item, Moment, problem_from
from evaluations.readers.results.kinds import TRANSCRIPTS, kind_of
from evaluations.readers.transcripts import read_transcript
from evaluations.readers.transcripts.figures import Figures
from evaluations.text.phrasing import shortened

_CONTINUATION = re.compile(r"\.cont-\d+(?=\.json$)")


def items_of(files: Mapping[str, File], path: str) -> Iterator[Item]:
    """Yield a session with no score for each of these transcripts, which are in the folder at `path`."""
    for name, figures, problems in _read(files, path):
        item = Item(join(path, name), problems=problems)
        if figures:
            row = _row(figures)
            kept = _kept([row])
            item.artifact = FoundArtifact(
                kind="session",
                # A subagent's transcript has its parent's id, and one with no times may have a placeholder.
                key=fingerprint([figures.tool, figures.session_id, row["request"], str(figures.started or row)]),
                name=shortened(" ".join(row["request"].split()), 80) or name,
                moment=Moment.first(report=figures.started, file=files[name].modified),
                digest=kept.sha256(),
                metrics=row["metrics"],
                details={"session_id": figures.session_id, "query": row["request"], "transcript": figures.tool},
                manifest={FIGURES: kept.size},
                originals={FIGURES: kept},
            )
        yield item


def with_figures(files: Mapping[str, File], path: str) -> tuple[dict[str, File], list[Problem]]:
    """Return a session's files with one of figures in place of its transcripts, and what could not be read."""
    found = {n: f for n, f in files.items() if not n.startswith("sources/") and kind_of(f) in TRANSCRIPTS}
    read = list(_read(found, path))
    others = {name: file for name, file in files.items() if name not in found}
    if rows := [_row(figures) for _, figures, _ in read if figures]:
        others[FIGURES] = _kept(rows)
    return others, [problem for _, _, problems in read for problem in problems]


def metrics_in(files: Mapping[str, File]) -> dict[str, Any]:
    """Return the figures of all of a session's transcripts together."""
    try:
        rows = [dict(row["metrics"]) for row in json.loads(files[FIGURES].read())] if FIGURES in files else []
    except (ValueError, TypeError, KeyError, RecursionError):  # Someone else's file of that name.
        return {}
    if len(rows) < 2:
        return rows[0] if rows else {}
    rows.sort(key=lambda row: -row.get("turns", 0))
    together = dict(rows[0])  # The main transcript gives the model, and the time that its subagents ran within.
    for name in ("total_tokens", "cost_usd", "turns", "tool_calls", "tool_errors"):
        if known := [row[name] for row in rows if name in row]:
            together[name] = sum(known)
    skills = sorted({skill for row in rows for skill in row.get("skills_used", ())})
    return together | ({"skills_used": skills} if skills else {})


def _read(files: Mapping[str, File], path: str) -> Iterator[tuple[str, Figures | None, list[Problem]]]:
    parts = defaultdict(list)
    for name in sorted(files, key=lambda name: (bool(_CONTINUATION.search(name)), natural(name))):
        parts[_CONTINUATION.sub("", name)].append(name)
    for names in parts.values():
        shown = join(path, names[0])
        try:
            figures = read_transcript(kind_of(files[names[0]], named=True), [files[name] for name in names])
        except OSError:
            raise
        except Exception as error:
            yield names[0], None, [problem_from(shown, error)]
        else:
            yield names[0], figures, [Problem(shown, cause) for cause in figures.problems]


def _row(figures: Figures) -> dict[str, Any]:
    return {"tool": figures.tool, "request": Masker().text(figures.request), "metrics": figures.metrics()}


def _kept(rows: list[dict[str, Any]]) -> File:
    return File.of(FIGURES, json.dumps(rows, indent=2).encode())
