from evaluations.core.report import Report
from evaluations.writers import parts
from evaluations.writers.parts import section

_WORKINGS = ("alignment", "gate", "statistical_audit")


def _head(report: Report) -> dict[str, str | None]:
    facts = {key: report.details.get(key) for key in ("severity", "quality_rating", "source_reliability")}
    subject = {"subject": report.name} if report.name else {}
    return {"verdict": report.band, **facts, **subject, **parts.provenance(report)}


def write_json(report: Report) -> str:
    scores = parts.scores(report)
    evidence = {c.key: s.evidence for c, s in scores if s.evidence}
    return parts.dump(
        {
            **_head(report),
            **({} if report.overall is None else {"overall": parts.stated_number(report.overall)}),
            "dimension_scores": {c.key: parts.figure(s.value) for c, s in scores},
            "dimension_status": {c.key: parts.pass_word(s) for c, s in scores if s.passed is not None},
            **({"dimension_evidence": evidence} if evidence else {}),
            "risk_items": [{**risk, "severity": risk["severity"][:1]} for risk in report.details.get("risks", ())],
            "revision_guidance": [item.title for item in report.recommendations],
            "limitations": report.details.get("limitations", []),
            **{key: report.details[key] for key in _WORKINGS if key in report.details},
            **report.details.get("other", {}),
        }
    )


def write_summary(report: Report) -> str:
    head = {key.replace("_", " ").title(): value for key, value in _head(report).items()}
    rows = [
        (c.label, parts.out_of_ten(s.value), parts.pass_word(s), parts.literal(s.evidence))
        for c, s in parts.scores(report)
    ]
    risks = [r["item"] + (f" ({r['severity']})" if r["severity"] else "") for r in report.details.get("risks", ())]
    return parts.blocks(
        parts.fields({**head, "Verdict": report.band or "N/A", "Average": report.overall}),
        section("Dimension Scores:", parts.table(("Dimension", "Score", "Status", "Evidence"), rows)),
        section("RISK Items:", parts.bullets(risks)),
        section("Revision Guidance:", parts.bullets((r.title for r in report.recommendations), numbered=True)),
        section("Accepted Limitations:", parts.bullets(report.details.get("limitations", ())) or "- None"),
    )
