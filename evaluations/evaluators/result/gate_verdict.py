"""Runs the gate's checks, and rates the sources."""

from dataclasses import dataclass

from evaluations.evaluators.result.findings import FAIL, NOT_RUN, UNVERIFIED, WORST_FIRST, Finding
from evaluations.evaluators.result.gate import citations, consistency, fabrication, inputs, traceability
from evaluations.evaluators.result.gate.reproduction import Reproduction, reproduce
from evaluations.evaluators.result.options import Rerun
from evaluations.evaluators.result.package.contents import Package
from evaluations.rubrics.result import ENTITY_CHECK
from evaluations.text.phrasing import counted

TRACEABILITY, METHODS, FABRICATION = "Data traceability", "Method consistency", "Fabrication"
INPUTS, REFERENCES, REPRODUCTION = "Code-data alignment", "Reference validity", "Reproduction"
_MOST_SHOWN = 5


@dataclass(frozen=True)
class Gate:
    findings: dict[str, list[Finding]]
    is_research: bool
    reproduction: Reproduction | None

    def outcome(self, check: str) -> str:
        return min((f.outcome for f in self.findings[check]), key=WORST_FIRST.index, default=WORST_FIRST[-1])

    def told(self, check: str, most: int = _MOST_SHOWN) -> str:
        shown = [f for f in self.findings[check] if f.is_fault] or self.findings[check]
        shown = sorted(shown, key=lambda finding: WORST_FIRST.index(finding.outcome))
        more = f" This check has {counted(len(shown) - most, 'more finding')}." if len(shown) > most else ""
        return " ".join(map(str, shown[:most])) + more or "There is nothing to check."

    @property
    def faults(self) -> list[Finding]:
        every = [finding for check_findings in self.findings.values() for finding in check_findings if finding.is_fault]
        return sorted(every, key=lambda finding: WORST_FIRST.index(finding.outcome))

    @property
    def reliability(self) -> str:
        worst = self.faults[0].outcome if self.faults else ""
        return {FAIL: "UNRELIABLE", UNVERIFIED: "PARTIALLY_RELIABLE"}.get(worst, "RELIABLE")

    @property
    def table(self) -> list[dict[str, str]]:
        return [
            {"check": check, "outcome": self.outcome(check), "finding": self.told(check)} for check in self.findings
        ]


def run_gate(package: Package, rerun: Rerun | None) -> Gate:
    research = citations.is_research(package)
    again = reproduce(package, rerun) if rerun and package.has_code else None
    findings = {
        TRACEABILITY: traceability.check(package),
        METHODS: consistency.check(package),
        FABRICATION: fabrication.check(package, research),
        INPUTS: inputs.check(package),
        REFERENCES: citations.check(package, research),
        ENTITY_CHECK: [Finding(NOT_RUN, "Rules cannot tell whether a name is real; a model judge can.")],
        REPRODUCTION: again.findings
        if again
        else [
            Finding(
                NOT_RUN, "The code was not run, so its numbers were not compared. Only the command line can run it."
            )
        ],
    }
    return Gate(
        {check: list(dict.fromkeys(check_findings)) for check, check_findings in findings.items()}, research, again
    )
