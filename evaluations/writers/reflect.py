from dataclasses import asdict

from evaluations.core.report import Bug, Recommendation, Report, Score
from evaluations.rubrics.base import exact
from evaluations.rubrics.reflect import REFLECT
from evaluations.writers import parts
from evaluations.writers.parts import literal, paragraph, section

_SESSION_KEYS = (
    "directory",
    "domain",
    "scale",
    "scope",
    "source_count",
    "search_count",
    "finding_count",
    "constraints",
)


def write_json(report: Report) -> str:
    details = report.details
    dimensions = [
        {"name": c.label, "weight": s.weight, "score": parts.figure(s.value), "justification": s.evidence}
        for c, s in parts.scores(report)
    ]
    return parts.dump(
        {
            **parts.provenance(report),
            "session": {"name": report.name, **{key: details[key] for key in _SESSION_KEYS if key in details}},
            "dimensions": dimensions,
            "overall_score": parts.stated_number(report.overall),
            "overall_band": report.band,
            "metrics": report.metrics,
            "recommendations": [asdict(item) for item in report.recommendations],
            "bugs": [bug.to_json() for bug in report.bugs],
            **{key: details[key] for key in ("provenance", "spread") if key in details},
            **details.get("other", {}),
        }
    )


def write_narrative(report: Report) -> str:
    details = report.details
    count = f" ({details['source_count']} sources)" if "source_count" in details else ""
    context = {
        "domain": details.get("domain"),
        "scale": details.get("scale") and details["scale"] + count,
        "scope": details.get("scope"),
        "access constraints": "; ".join(details.get("constraints", ())) or "none",
        **parts.provenance(report),
    }
    rows = [(c.label, _percent(s), parts.out_of_ten(s.value), literal(s.evidence)) for c, s in parts.scores(report)]
    return parts.blocks(
        f"# Session Reflection: {literal(report.name)}",
        section("## Session Context", parts.fields(context, "- **{}:** {}")),
        f"## Overall Score: {parts.out_of_ten(report.overall)}" + (f" — {report.band}" if report.band else ""),
        section("## Dimension Scores", parts.table(("Dimension", "Weight", "Score", "Key Evidence"), rows)),
        section("## Contextual Interpretation", paragraph(details.get("interpretation", ""))),
        section("## Detailed Findings", _findings(details.get("findings", []))),
        section("## Bugs & Infrastructure Issues", "\n".join(map(_bug, report.bugs)) or "- None observed"),
        section("## Recommendations", "\n\n".join(_advice(n, r) for n, r in enumerate(report.recommendations, 1))),
    )


def _percent(score: Score) -> str:
    return "N/A" if score.weight is None else f"{(exact(score.weight) * 100).normalize():f}%"


def _findings(findings: list[dict[str, str]]) -> str:
    groups = (
        section(f"### {number}. {c.label}", parts.bullets(f["finding"] for f in findings if f["criterion"] == c.label))
        for number, c in enumerate(REFLECT.criteria, 1)
    )
    return "\n\n".join(filter(None, groups))


def _bug(bug: Bug) -> str:
    notes = {"reproduction": bug.reproduction, "classification": bug.classification.replace("_", " ")}
    return parts.one_line(f"- {paragraph(bug.description)} {parts.fields(notes, '**{}:** {}')}")


def _advice(number: int, item: Recommendation) -> str:
    notes = {key.replace("_", " "): value for key, value in asdict(item).items() if key != "title"}
    heading = f"{number}. {paragraph(item.title) if '*' in item.title else f'**{literal(item.title)}**'}"
    return "\n".join(filter(None, (heading, parts.fields(notes, "    - **{}:** {}"))))
