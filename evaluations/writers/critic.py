from evaluations.core.report import Report
from evaluations.rubrics.base import exact
from evaluations.rubrics.critic import RE_EVALUATION
from evaluations.writers import parts
from evaluations.writers.parts import out_of_ten, section


def write(report: Report) -> str:
    if report.variant == RE_EVALUATION:
        return parts.blocks(_re_evaluation(report))
    details = report.details
    head = {
        "type": details.get("type"),
        "decision": _decision(report),
        "score": out_of_ten(report.overall),
        "subject": report.name,
        **parts.provenance(report),
    }
    rows = [(c.label, out_of_ten(s.value), parts.literal(s.evidence)) for c, s in parts.scores(report)]
    total = ("**Overall**", f"**{out_of_ten(report.overall)}**", "")
    return parts.blocks(
        _re_evaluation(report) if "improved" in details else f"OUTPUT CRITIC\n{parts.fields(head, '{:<9}: {}')}",
        section("## Criterion Scores", parts.table(("Criterion", "Score", "Note"), [*rows, total])),
        section("## Strengths", parts.bullets(details.get("strengths", ()))),
        section("## Weaknesses", parts.bullets(details.get("weaknesses", ()))),
        section("## Improvement Suggestions", parts.bullets((r.title for r in report.recommendations), numbered=True)),
        section("## Next Step", parts.paragraph(details.get("next_step", ""))),
    )


def _decision(report: Report) -> str | None:
    note = report.details.get("decision_note")
    return f"{report.band} — {note}" if report.band and note else report.band


def _re_evaluation(report: Report) -> str:
    previous, new = report.previous_overall, report.overall
    lines = {
        "type": report.details.get("type"),
        "subject": report.name,
        **parts.provenance(report),
        "previous score": out_of_ten(previous),
        "new score": out_of_ten(new),
        "change": None if previous is None or new is None else f"{new - exact(previous):+} points",
        "decision": _decision(report),
        "improved": report.details.get("improved") or "none",
        "still open": report.details.get("still_open") or "none",
    }
    return f"RE-EVALUATION\n{parts.fields(lines, '{:<14}: {}')}"
