from collections.abc import Sequence

from evaluations.core.report import Report
from evaluations.rubrics.base import labels
from evaluations.rubrics.skill import SKILL
from evaluations.writers import parts


def write(report: Report) -> str:
    rows = [
        (c.label, parts.out_of_ten(s.value), parts.pass_word(s), parts.literal(s.evidence))
        for c, s in parts.scores(report)
    ]
    failing = f" ({labels(SKILL.failing(report))})" if report.band == "FAIL" and SKILL.failing(report) else ""
    head = parts.fields({**parts.provenance(report), "path": report.details.get("path")})
    return parts.blocks(
        f"# Skill Evaluation: {parts.literal(report.name)}\n{head}".strip(),
        parts.table(("Criteria", "Score", "Result", "Summary"), rows),
        f"Overall: {parts.out_of_ten(report.overall)}" + (f" | {report.band}{failing}" if report.band else ""),
    )


def rank(overall: float | None, partial: bool) -> tuple[bool, float]:
    """Return a sort key, best first. A mean of a few criteria is no match for one of all nine, so it comes after."""
    return partial or overall is None, -(overall or 0)


def write_all(reports: Sequence[Report]) -> str:
    """Return one table for each skill, then a ranking if there are several."""
    ranked = sorted(
        ((SKILL.grade(report), report) for report in reports), key=lambda pair: rank(pair[0].overall, pair[0].partial)
    )
    rows = [
        (place, parts.literal(report.name), parts.out_of_ten(grade.overall), grade.band, _weakest(report))
        for place, (grade, report) in enumerate(ranked, 1)
    ]
    ranking = parts.blocks("# Ranking", parts.table(("Rank", "Skill", "Overall", "Result", "Weakest Criteria"), rows))
    return "\n---\n\n".join([*map(write, reports), *([ranking] if len(reports) > 1 else [])])


def _weakest(report: Report) -> str:
    weakest = min(SKILL.scored(report), key=lambda pair: pair[0].merit(pair[1]), default=None)
    is_short = weakest and weakest[0].merit(weakest[1]) < SKILL.scale.highest
    return f"{weakest[0].label} ({weakest[1]:g})" if weakest and is_short else ""
