"""Writes the demo's session directories."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from dashboards.demo import story
from evaluations.core.files import FOLDER_NOTE, DiskFolder
from evaluations.core.report import Report, Score
from evaluations.readers.sessions import read_session
from evaluations.rubrics.reflect import AUDITED_TOTALS, REFLECT
from evaluations.writers import reflect

Turns = dict[object, Iterator[int]]  # How often each thing has been said, so that it is next said in other words.
_PROVIDERS = ("openalex", "semantic_scholar", "pubmed", "arxiv", "tavily")
_MILESTONES = ("Brief set", "Source acquisition returned", "Readers complete", "Gap mode returned", "Synthesis handoff")
_EVIDENCE = (
    "{searches_total} searches; {searches_zero_ingested} returned results but ingested nothing.",
    "{sources_downloaded} of {sources_total} sources downloaded, and {sources_with_notes} read in full.",
    "{findings_total} findings, {findings_unsourced} with no source; {gaps_open} of {gaps_total} gaps still open.",
    "{report_citation_instances} citations of {report_reference_count} references; {report_phantom_refs} phantom.",
    "The journal records {journal_milestones_found} of 5 milestones.",
    "{sources_orphaned} downloaded sources have no file on disk.",
)


def write(root: Path, start: datetime, chance: Random) -> Iterator[tuple[Path, dict[str, str]]]:
    number = 0
    turns: Turns = defaultdict(count)
    for release in story.RELEASES:
        folder = root / f"sessions-{release.commit}"
        for index in range(release.sessions + (release is story.RELEASES[-1])):
            topic = story.TOPICS[number % len(story.TOPICS)]
            at = start + timedelta(days=number * 1.48, minutes=chance.randrange(240))
            number += 1
            directory = folder / f"{topic.name.replace(' ', '-')}-{number:02}"
            _write_files(directory, topic.name, at, release, chance)
            cost = round(release.cost * (1 - topic.ease / 5) * chance.uniform(0.9, 1.1), 2)
            (directory / FOLDER_NOTE).write_text(json.dumps({"metrics": {"cost_usd": cost}}))
            if index < release.sessions:  # The very last has not been reflected on yet.
                _write_reflection(directory, topic, release, chance, turns)
        yield folder, {"commit": release.commit, "model": release.model, "grader": release.grader}


def _write_files(directory: Path, topic: str, at: datetime, release: story.Release, chance: Random) -> None:
    (directory / "sources" / "metadata").mkdir(parents=True)
    (directory / "notes").mkdir()
    questions = [f"What is known about {topic}?", f"How is {topic} measured?", f"Where do studies of {topic} disagree?"]
    downloaded, lost = chance.randint(14, 20), chance.randint(4, 9) if release.loses_files else 0
    sources = [_source(directory, n, downloaded, lost, chance) for n in range(chance.randint(30, 44))]
    read = [source["id"] for source in sources if source["is_read"]]
    unsourced = chance.choice((0, 0, 0, 2, 3))
    tables: dict[str, list[dict[str, Any]]] = {
        "sessions": [{"id": f"demo-{directory.name}", "query": f"Synthetic: {topic}", "created_at": at.isoformat()}],
        "brief": [{"scope": topic, "questions": json.dumps(questions)}],
        "searches": [_search(topic, n, chance) for n in range(chance.randint(10, 18))],
        "sources": sources,
        "findings": [
            {"id": f"finding-{n}", "text": f"Synthetic finding {n}.", "question": questions[n % 3]}
            | {"sources": json.dumps([] if n < unsourced else [chance.choice(read)])}
            for n in range(chance.randint(18, 26) - lost)
        ],
        "gaps": [
            {"id": f"gap-{n}", "text": "Synthetic gap.", "status": chance.choice(("open", "resolved"))}
            for n in range(3)
        ],
    }
    with closing(sqlite3.connect(directory / "state.db")) as database, database:
        database.execute("PRAGMA synchronous=OFF")
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join(f':{key}' for key in rows[0])})", rows)
    (directory / "report.md").write_text(_report(topic, questions, len(read), chance), "utf-8")
    entry = f"This synthetic entry stands for notes on {topic}. It says what was found and what to try next."
    journal = "".join(
        f"\n## {title}\n\n{entry}\n" for title in _MILESTONES if "Gap" not in title or chance.random() < 0.6
    )
    (directory / "journal.md").write_text(f"# Research journal (synthetic)\n{journal}", "utf-8")


def _source(directory: Path, number: int, downloaded: int, lost: int, chance: Random) -> dict[str, Any]:
    key, fetched = f"src-{number + 1:03}", number < downloaded
    is_read = number < (downloaded - lost) * 0.6
    (directory / "sources" / "metadata" / f"{key}.json").write_text(json.dumps({"id": key}))
    if number < downloaded - lost:
        (directory / "sources" / f"{key}.md").write_text("Synthetic source.\n")
    if is_read:
        (directory / "notes" / f"{key}.md").write_text("Synthetic notes.\n")
    return {
        **{"id": key, "title": f"Synthetic source {number + 1}", "type": "academic", "is_read": int(is_read)},
        **{"provider": chance.choice(_PROVIDERS), "year": chance.randint(2016, 2025), "doi": f"10.5555/demo.{number}"},
        "status": "downloaded" if fetched else "pending",
        "content_file": f"sources/{key}.md" if fetched else None,
        "quality": chance.choice(("ok", "ok", "ok", "abstract_only", "degraded")) if fetched else None,
    }


def _search(topic: str, number: int, chance: Random) -> dict[str, Any]:
    return {
        "provider": chance.choice(_PROVIDERS),
        "query": f"{topic} {chance.choice(('review', 'trial', 'methods', 'replication', 'cost', 'limits'))} {number}",
        "search_mode": chance.choice(("keyword", "keyword", "cited_by")),
        "search_type": "manual",
        "result_count": chance.randint(20, 900),
        "ingested_count": chance.choice((0, 3, 5, 8, 10, 12)),
    }


def _report(topic: str, questions: list[str], references: int, chance: Random) -> str:
    def paragraph() -> str:
        claims = ("A made-up study found a small effect", "A made-up review disagrees", "A made-up trial was too small")
        return " ".join(
            f"{chance.choice(claims)} [{chance.randint(1, references)}]." for _ in range(chance.randint(4, 8))
        )

    phantom = f" One more claim has no reference [{references + 2}]." * (chance.random() < 0.15)
    body = "".join(f"## {question}\n\n{paragraph()}\n\n" for question in questions)
    listing = "\n\n".join(f"[{n}] Synthetic source {n}." for n in range(1, references + 1))
    return (
        f"# {topic.capitalize()}\n\n> This report is synthetic. Nothing in it is true.\n\n"
        f"## Key Findings\n\n{paragraph()}{phantom}\n\n{body}"
        f"## Methodology\n\n{references} sources were read in full.\n\n## References\n\n{listing}\n"
    )


def _faults(metrics: dict[str, Any], chance: Random) -> Iterator[tuple[story.Fault, int, story.Advice | None]]:
    if lost := metrics["sources_orphaned"]:
        check = chance.choice(story.LOST_FILES.reproductions)
        yield replace(story.LOST_FILES, reproductions=(check,)), lost, story.CHECK_DOWNLOADS
    if metrics["findings_unsourced"]:
        yield story.UNSOURCED, metrics["findings_unsourced"], story.REQUIRE_SOURCES
    if metrics["report_phantom_refs"]:
        yield story.PHANTOM, metrics["report_max_citation"], story.CHECK_CITATIONS
    yield from ((fault, chance.randint(2, 9), None) for share, fault in story.OCCASIONAL if chance.random() < share)


def _write_reflection(
    directory: Path, topic: story.Topic, release: story.Release, chance: Random, turns: Turns
) -> None:
    metrics = read_session(DiskFolder(directory)).measured
    weights = chance.choice(((20, 20, 25, 20, 10, 5), (20, 20, 25, 20, 10, 5), (15, 15, 35, 20, 10, 5)))
    mood = chance.gauss(topic.ease, 0.25)
    scores = {
        c.key: Score(
            float(min(10, max(1, round(level + mood + chance.gauss(0, 0.6))))),
            evidence_text.format(**metrics),
            weight / 100,
        )
        for c, level, evidence_text, weight in zip(REFLECT.criteria, release.levels, _EVIDENCE, weights, strict=True)
    }
    faults = list(_faults(metrics, chance))
    advice = [*(item for _, _, item in faults if item), chance.choice(story.GENERAL_ADVICE)]
    report = Report(
        rubric=REFLECT.key,
        name=directory.name,
        scores=scores,
        metrics={key: metrics[key] for key in AUDITED_TOTALS if metrics[key] is not None},
        bugs=tuple(fault.bug(next(turns[fault]), n) for fault, n, _ in faults),
        recommendations=tuple(item.recommendation(next(turns[item])) for item in advice),
        details={"domain": topic.domain, "scale": "large", "scope": "moderate"},
    )
    # One grader often flatters its sums; the other sometimes miscounts.
    careless = release.grader.endswith("a")
    flattery = chance.choice((0.3, 0.4, 0.6)) if chance.random() < (0.45 if careless else 0.05) else 0
    overall = round((REFLECT.grade(report).overall or 0) + flattery, 1)
    if chance.random() < 0.1:
        report.metrics["findings_total"] += chance.randint(2, 5)
    report = replace(report, overall=Decimal(str(overall)), band=REFLECT.band_at(overall))
    (directory / "reflection.json").write_text(reflect.write_json(report), "utf-8")
    (directory / "reflection.md").write_text(reflect.write_narrative(report), "utf-8")
