"""A gate's answer as Markdown and as JUnit XML."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from dashboards.versions import case_title
from evaluations.text.printing import printable

Json = dict[str, Any]
_BUDGET = 25_000  # Characters for each of the two lists, since a comment on GitHub holds 65,536.
_NAMED = 8
_MOST_CASES = 15
# What build systems obey anywhere in a log, and what a host or a bot may take for a mention.
_SIGNALS = re.compile(r"(?<=:)(?=:)|(?<=#)(?=#)|(?<=[@<])|(?<=\])(?=\()")
_NOT_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _text(words: str, width: int = 100) -> str:
    """Return the words as a code span on one line, with nothing in it that could end the span or its table cell."""
    line = printable(" ".join(words[: width * 4].split())).replace("`", "'").replace("|", "¦")
    line = _SIGNALS.sub("\u200b", line if len(line) <= width else f"{line[: width - 1]}…")
    return f"`{line}`" if line else ""


def _title(run: Json) -> str:
    # A subject may cover many sessions or stories, which only their names tell apart.
    subject, name = str(run["subject"]), str(run["name"])
    return subject if name in subject else f"{subject}: {name}" if subject else name


def _link(run: Json) -> str:
    return f"[{_text(_title(run))}](<{run['url']}>)" if run["url"] else _text(_title(run))


def markdown(result: Json) -> str:
    runs = {run["id"]: run for run in result["runs"]}
    failed = [check for check in result["checks"] if check["outcome"] == "failed"]
    counts = Counter(check["outcome"] for check in result["checks"])
    source = f", upload {result['upload']}" if result["upload"] else ""
    tally = ", ".join(
        f"{counts[outcome]:,} {outcome}" for outcome in ("failed", "passed", "skipped") if counts[outcome]
    )
    others = [check for check in result["checks"] if check["run"] is None and check["outcome"] != "failed"]
    blocks = [
        f"## Evalsite gate: {'passed' if result['passed'] else 'failed'}",
        f"Project {_text(result['project'])}{source}. Runs: {len(runs):,}. Checks: {tally}.",
        *(f"**{change}**" for change in result.get("rubric_changes", ())),
        *map(_comparison, result.get("comparisons", ())),
        _fitting([_bullet(check, runs) for check in failed + others if check["name"] != "against" or check["quote"]]),
        _table(result),
        _left_out(result.get("left_out", ())),  # An older server sends none.
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _comparison(answer: Json) -> str:
    """Return the verdict against an earlier version, and the cases that got worse."""
    sides = f"{_text(answer['new'])} against {_text(answer['base'])}"
    blocks = [
        f"**{answer['sentence']}**",
        " ".join(
            [f"{sides}, on {answer['rubric']} by {_text(answer['judge'])}.", *answer["cautions"], answer["advice"]]
        ),
    ]
    worse = [case for case in answer["cases"] if (case["change"] or 0) < 0]
    if worse:
        rows = ["| Case that got worse | Before | Now | Change |", "|---|---:|---:|---:|"]
        for case in worse[:_MOST_CASES]:
            rows.append(
                f"| {_text(case_title(case))} | {case['base']:.1f} | {case['new']:.1f} | {case['change']:+.1f} |"
            )
        blocks += ["\n".join(rows), f"And {len(worse) - _MOST_CASES:,} more." if len(worse) > _MOST_CASES else ""]
    return "\n\n".join(block.strip() for block in blocks if block)


def _bullet(check: Json, runs: dict[int, Json]) -> str:
    about = f"{_link(runs[check['run']])}: " if check["run"] in runs else ""
    name = f"**Failed {check['name']}.** " if check["outcome"] == "failed" else ""
    return f"- {name}{about}{check['message']} {_text(check['quote'], 300)}".rstrip()


def _left_out(groups: Iterable[Json]) -> str:
    bullets = []
    for group in groups:
        names = [_text(name if len(name) <= 100 else f"…{name[-99:]}") for name in group["names"][:_NAMED]]
        more = f" and {group['count'] - len(names):,} more" if group["count"] > len(names) else ""
        bullets.append(f"- {group['reason']} {', '.join(names)}{more}")
    return "\n".join(["### Left out", "", *bullets]) if bullets else ""


def _table(result: Json) -> str:
    outcomes: dict[int, set[str]] = defaultdict(set)
    for check in result["checks"]:
        outcomes[check["run"]].add(check["outcome"])

    def row(run: Json) -> str:
        run_outcomes = outcomes[run["id"]]
        gate = "**failed**" if "failed" in run_outcomes else "skipped" if run_outcomes == {"skipped"} else "passed"
        overall = "–" if run["overall"] is None else f"{run['overall']:.1f}"
        return f"| {_link(run)} | {run['rubric']} | {_text(run['judge'])} | {overall} | {run['band']} | {gate} |"

    rows = [row(run) for run in sorted(result["runs"], key=lambda r: ("failed" not in outcomes[r["id"]], _title(r)))]
    head = ["| Run | Rubric | Judge | Overall | Band | Gate |", "|---|---|---|---:|---|---|"]
    return _fitting(head + rows) if rows else ""


def _fitting(lines: list[str]) -> str:
    size = 0
    for index, line in enumerate(lines):
        if (size := size + len(line) + 1) > _BUDGET:
            return "\n".join([*lines[:index], "", f"And {len(lines) - index:,} more."])
    return "\n".join(lines)


def junit(result: Json) -> bytes:
    """Return the result as JUnit XML, with a test case for each check. Names hold no ids, so that a case keeps its
    history from build to build.
    """
    runs = {run["id"]: run for run in result["runs"]}
    counts = Counter(check["outcome"] for check in result["checks"])
    totals = {"tests": counts.total(), "failures": counts["failed"], "errors": 0, "skipped": counts["skipped"]}
    attributes = {"name": "evalsite gate", **{key: str(number) for key, number in totals.items()}}
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    seen: Counter[tuple[str, str]] = Counter()
    for check in result["checks"]:
        run = runs.get(check["run"])
        group = _xml(f"evalsite.{run['rubric']}.{run['judge']}" if run else "evalsite")
        name = _xml(f"{_title(run)}: {check['name']}" if run else check["name"])
        seen[group, name] += 1
        name += f" ({seen[group, name]})" if seen[group, name] > 1 else ""
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
        if check["outcome"] != "passed":
            message = _xml(f"{check['message']} {check['quote']}".strip())
            tag = "failure" if check["outcome"] == "failed" else "skipped"
            ElementTree.SubElement(case, tag, message=message).text = message
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text[:2000]))
