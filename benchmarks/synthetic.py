"""Synthetic runs and skills. Each depends on its number alone, so a small set is the start of a large one."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

from evaluations.rubrics.reflect import REFLECT

_START = datetime(2023, 1, 1, tzinfo=UTC)
_RELEASE = 2500  # Runs at one level.
_IN_A_FOLDER = 1000
_METRICS = """
    searches_total searches_zero_ingested searches_distinct_queries sources_total sources_downloaded sources_orphaned
    sources_with_notes sources_with_doi sources_with_venue sources_with_citations findings_total findings_unsourced
    findings_cross_question findings_with_evidence findings_without_evidence gaps_total gaps_open gaps_resolved
    evidence_units_total evidence_units_with_spans evidence_link_count report_word_count report_section_count
    report_reference_count report_unique_citations report_citation_instances report_max_citation report_phantom_refs
    journal_char_count journal_milestones_found
""".split()  # noqa: SIM905
_PARTS = ("downloader", "search client", "note writer", "citation checker", "planner", "reader", "cache", "journal")
_FAULTS = ("dropped {n} sources", "timed out {n} times", "wrote {n} empty files", "repeated {n} queries", "stalled")
_CURES = ("Retry in", "Validate the output of", "Log each step of", "Add a time limit to", "Deduplicate in")
_DOMAINS = ("biomedical", "computer science", "energy", "psychology")


def _word(chance: Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))


def _skewed(chance: Random, options: tuple[str, ...]) -> str:
    return options[int(chance.random() ** 2 * len(options))]


def _bug(chance: Random) -> dict[str, str]:
    """One of 40 that recur with other numbers, or now and then one that is never seen again."""
    part, once = _skewed(chance, _PARTS), chance.random() < 0.02
    fault = f"failed on {_word(chance)} {_word(chance)}" if once else _skewed(chance, _FAULTS)
    return {
        "description": f"The {part} {fault.format(n=chance.randint(2, 60))}.",
        "reproduction": f"Run the {part} on this session's sources.",
        "classification": "session_specific" if once else "pipeline_bug",
    }


def _advice(chance: Random) -> dict[str, str]:
    part, once = _skewed(chance, _PARTS), chance.random() < 0.02
    cure = f"Handle {_word(chance)} {_word(chance)} in" if once else _skewed(chance, _CURES)
    return {
        "title": f"{cure} the {part}",
        "file": f"agents/{part.replace(' ', '-')}.md",
        "current_behavior": "A failure passes unnoticed.",
        "desired_behavior": "A failure is noticed and dealt with.",
        "metric_to_watch": _METRICS[_PARTS.index(part)],
    }


def _scores(index: int, chance: Random) -> list[int]:
    level = (7.4, 6.2, 7.0, 8.0)[index // _RELEASE % 4] + chance.gauss(0, 0.35) - 3 * (chance.random() < 0.03)
    return [min(10, max(1, round(level + chance.gauss(0, 0.8)))) for _ in REFLECT.criteria]


def _overall(scores: list[int]) -> float:
    hundredths = sum(int(c.weight) * score for c, score in zip(REFLECT.criteria, scores, strict=True))
    return (hundredths + 5) // 10 / 10


def reflection(index: int) -> dict[str, Any]:
    """One in ten overstates its overall, so that the audit has work to do."""
    chance = Random(index)
    scores = _scores(index, chance)
    stated = min(10, round(_overall(scores) + 0.4 * (chance.random() < 0.1), 1))
    return {
        "session": {"name": f"synthetic-{index:06}", "domain": chance.choice(_DOMAINS), "scale": "large"},
        "date": (_START + timedelta(minutes=10 * index)).isoformat(),
        "dimensions": [
            {
                "name": criterion.label,
                "weight": criterion.weight / 100,
                "score": score,
                "justification": f"Synthetic evidence: {chance.randint(5, 90)} of 90 checks on this dimension held.",
            }
            for criterion, score in zip(REFLECT.criteria, scores, strict=True)
        ],
        "overall_score": stated,
        "overall_band": REFLECT.band_at(stated),
        "metrics": {name: chance.randint(1, 200) for name in _METRICS},
        "bugs": [_bug(chance) for _ in range(chance.randint(0, 3))],
        "recommendations": [_advice(chance) for _ in range(chance.randint(1, 3))],
    }


def values(index: int) -> tuple[str, datetime, dict[str, float]]:
    """The run's name, its time, and its true overall, scores and metrics."""
    run = reflection(index)
    scores = {c.key: row["score"] for c, row in zip(REFLECT.criteria, run["dimensions"], strict=True)}
    numbers = {"overall": _overall(list(scores.values())), **scores, **run["metrics"]}
    return run["session"]["name"], datetime.fromisoformat(run["date"]), numbers


def write_runs(folder: Path, count: int, first: int = 0) -> None:
    for index in range(first, first + count):
        path = folder / f"{index // _IN_A_FOLDER:04}" / f"synthetic-{index:06}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(reflection(index), indent=2), "utf-8")


def case_table(first: int, count: int) -> str:
    """Rows of one suite, which has 1,000 cases and is run on a new commit each hour. Some cases are harder."""
    rows = ["subject,case,passed,commit,cost_usd,date"]
    for index in range(first, first + count):
        (commit, case), chance = divmod(index, _IN_A_FOLDER), Random(index)
        passed, at = chance.random() > 0.3 * (case % 3 == 0), _START + timedelta(hours=commit)
        rows.append(f"synthetic,case-{case},{passed},c{commit:04},{chance.randint(1, 90) / 1000},{at.isoformat()}")
    return "\n".join(rows) + "\n"


def write_cases(folder: Path, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, count, _IN_A_FOLDER):
        (folder / f"synthetic-{first:06}.csv").write_text(case_table(first, min(_IN_A_FOLDER, count - first)), "utf-8")


def write_wordings(folder: Path, count: int) -> None:
    """Reflections with this many bugs in all, five in each, of which no two are worded alike."""
    folder.mkdir(parents=True)
    for index in range(count // 5):
        chance = Random(index)
        faults = (f"The {_skewed(chance, _PARTS)} failed on {_word(chance)} {_word(chance)}." for _ in range(5))
        run = reflection(index) | {"bugs": [{"description": fault} for fault in faults]}
        (folder / f"{index}.json").write_text(json.dumps(run), "utf-8")


def _skill(name: str, chance: Random) -> str:
    thing = _word(chance)
    steps = (
        f"Read `{thing}.csv` and count its rows.",
        f"If the file is missing, stop and ask where the {thing} data is kept.",
        f"Run `python scripts/{thing}.py --check`, and do not go on unless it exits with 0.",
        "Skip any row that is already in the output, so that running this again is safe.",
        f"Append the count and the time to `{thing}.log`.",
        "If a request fails, retry up to three times, then report the error.",
        "Say which rows could not be verified. Never guess a value.",
        f"Write the summary to `{thing}.md` as a table.",
    )
    body = "".join(
        f"\n## {title}\n\n" + "".join(f"{n}. {step}\n" for n, step in enumerate(chance.sample(steps, 5), 1))
        for title in ("Prepare", "Process", "Verify", "Report")
    )
    about = f"Summarises synthetic {thing} records. Use when asked to check {thing} data."
    return f"---\nname: {name}\ndescription: {about}\n---\n\n# {name}\n\nSee [the notes](references/notes.md).\n{body}"


def write_skills(folder: Path, count: int, first: int = 0) -> None:
    for index in range(first, first + count):
        name, chance = f"synthetic-{index:05}", Random(index)
        references = folder / "skills" / name / "references"
        references.mkdir(parents=True, exist_ok=True)
        (references.parent / "SKILL.md").write_text(_skill(name, chance), "utf-8")
        (references / "notes.md").write_text(f"# Notes\n\nSynthetic notes on {_word(chance)}.\n", "utf-8")
