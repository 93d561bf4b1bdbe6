"""Grades a directory with a SKILL.md."""

from decimal import Decimal

from evaluations.core.report import Report
from evaluations.rubrics.base import Band, Criterion, Rubric, Verdict, exact, labels


class Skill(Rubric):
    key = "skill"
    title = "Skill"
    grades = "skill"
    needs_evidence = True
    history_title = "This skill's runs"
    criteria = (
        Criterion("Direct and Clear"),
        Criterion("Token Efficiency", lower_is_better=True),
        Criterion("Anti-Cheating"),
        Criterion("Quality Gates", aliases=("Reinforcing Quality Gates",)),
        Criterion("Determinism"),
        Criterion("Scope Discipline"),
        Criterion("Error Recovery"),
        Criterion("Observability"),
        Criterion("Idempotency", aliases=("Idempotence",)),
    )
    bands = (Band("PASS", "great", aliases=("passed",)), Band("FAIL", "poor", aliases=("failed",)))
    failing_bands = ("FAIL",)
    details = {"path": "Path", "faults": "Faults in its files"}

    def passes(self, criterion: Criterion, value: float) -> bool:
        return value <= 5 if criterion.lower_is_better else value >= 6

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if failing := self.failing(report):
            return Verdict("FAIL", reason=f"It fails {labels(failing)}.")
        return self.incomplete(report) if self.unscored(report) else Verdict("PASS")

    def accepted_overalls(self, report: Report, mean: Decimal) -> list[Decimal]:
        # Real reports print the plain mean, with Token Efficiency not turned round.
        values = [exact(value) for _, value in self.scored(report)]
        return [mean, sum(values, Decimal(0)) / len(values)]


SKILL = Skill()
