"""Runs the four phases, and puts what they found into `Evidence`."""

from collections.abc import Iterator
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.evidence import Check, Evidence, Examined
from evaluations.core.files import Folder
from evaluations.core.report import Bug, Recommendation
from evaluations.evaluators.result.checks import dimensions
from evaluations.evaluators.result.checks.audit import ITEMS, LEVELS, NO, audit
from evaluations.evaluators.result.checks.criteria import UNMAPPED, align, statements
from evaluations.evaluators.result.checks.dimensions import Facts
from evaluations.evaluators.result.checks.domains import domain_of
from evaluations.evaluators.result.checks.entities import entities
from evaluations.evaluators.result.findings import FAIL, UNVERIFIED, Finding, listed
from evaluations.evaluators.result.gate.citations import is_research
from evaluations.evaluators.result.gate_verdict import Gate, run_gate
from evaluations.evaluators.result.options import Rerun
from evaluations.evaluators.result.package import masking
from evaluations.evaluators.result.package.contents import Package, base
from evaluations.evaluators.result.package.reading import read_package
from evaluations.evaluators.result.runner import interpreter
from evaluations.evaluators.shared.secrets.scanner import scan
from evaluations.rubrics.result import GATE, RESULT

_LONGEST_DOCUMENT, _ALL_DOCUMENTS = 40_000, 200_000


def assemble(folder: Folder, rerun: Rerun | None) -> Examined:
    if rerun:
        interpreter(rerun)
    package = read_package(folder)
    _require_results(package)
    kept = masking.keep(package)
    gate, domain = run_gate(package, rerun), domain_of(package)
    facts = Facts(package, gate, audit(package, gate, domain), align(package), domain)
    unscored = dimensions.unscored(facts)
    checks = {
        key: criterion_checks for key, criterion_checks in dimensions.checks_of(facts).items() if key not in unscored
    }
    evidence = Evidence(
        rubric="result",
        name=folder.name,
        checks=checks,
        unscored=unscored,
        ceilings={key: limit for key, limit in dimensions.ceilings(facts).items() if key in checks},
        metrics=_metrics(facts),
        details=_details(facts),
        bugs=tuple(_bugs(gate)),
        recommendations=tuple(_recommendations(facts, checks)),
        documents=_documents(package),
    )
    return Examined(masking.masked(evidence, package.secrets), kept)


def _require_results(package: Package) -> None:
    worded = [s for s in statements(package) if not package.files_in(s) and "method" not in s.section.lower()]
    if package.claims or worded or is_research(package):
        return
    unread = [f"{path} was not read. {why}" for path, why in package.unread.items() if path not in package.data]
    advice = "Give a folder with its results in JSON, CSV or Markdown, beside the methodology, code and data."
    raise Refusal(" ".join(["There are no results to evaluate.", *unread[:3], advice]))


def _details(facts: Facts) -> dict[str, Any]:
    answers = [(ITEMS[key][0], item_answer) for key, item_answer in facts.answers.items()]
    risks = sorted((pair for pair in answers if pair[1].answer == NO), key=lambda pair: -LEVELS.index(pair[1].severity))
    return {
        "source_reliability": facts.gate.reliability,
        "domain": facts.domain.name,
        "risks": [
            {"item": f"{title}: {item_answer.finding}", "severity": item_answer.severity}
            for title, item_answer in risks
        ],
        "limitations": list(_limitations(facts)),
        "alignment": facts.alignment.table,
        "gate": facts.gate.table,
        "statistical_audit": [
            {
                "item": title,
                "answer": item_answer.answer,
                "severity": item_answer.severity,
                "finding": item_answer.finding,
            }
            for title, item_answer in answers
        ],
        "entities": entities(facts.package),
    }


def _limitations(facts: Facts) -> Iterator[str]:
    """These quote nothing of the analysis, because the rubric reads them for a lack of code."""
    gate = facts.gate
    if unverified := [check.lower() for check in gate.findings if gate.outcome(check) == UNVERIFIED]:
        yield f"Not verified: {listed(unverified)}."
    if facts.package.has_code and not gate.reproduction:
        yield "The analysis was not run again, so its numbers were traced but not recomputed."
    if any(criterion.endswith("(inferred)") for criterion in facts.alignment.criteria):
        yield "Some or all of the criteria were inferred from the write-up."
    if not facts.package.is_english:
        yield "The write-up is not in English, so only its names and numbers were checked."


def _bugs(gate: Gate) -> Iterator[Bug]:
    kinds: dict[str, list[Finding]] = {}
    for finding in gate.faults:
        if finding.outcome == FAIL or finding.key in ("bad_citation", "broken_code", "missing_file"):
            kinds.setdefault(finding.key, []).append(finding)
    for key, kind_findings in kinds.items():
        flag = " --run-code" if gate.reproduction and kind_findings[0] in gate.reproduction.findings else ""
        steps = [f"Run `evalsite evaluate result{flag}` on the folder.", *map(str, kind_findings[:10])]
        yield Bug(kind_findings[0].text, "\n".join(steps), key=f"result:{key}")


def _recommendations(facts: Facts, checks: dict[str, tuple[Check, ...]]) -> Iterator[Recommendation]:
    """Yield one for each thing that a judge's scores may make urgent. The rubric keeps the first three."""
    page = facts.package.main_page
    code = next((script.path for script in facts.package.scripts), page)
    first: dict[str, Finding] = {}
    for fault in facts.gate.faults:
        first.setdefault(fault.key, fault)
    for fault in first.values():
        yield Recommendation(f"{GATE}: {fault.fix}", fault.file or page, str(fault), fault.fix)
    for key, answer in facts.answers.items():
        if answer.answer == NO:
            title, advice = ITEMS[key]
            yield Recommendation(f"{title}: {advice}", code, answer.finding, advice)
    for criterion in RESULT.criteria:
        short = [check for check in checks.get(criterion.key, ()) if check.met < 1 and check.advice]
        if short:
            worst = max(short, key=lambda check: (1 - check.met) * check.weight)
            file = worst.places[0].file if worst.places else code if worst.key in ITEMS else page
            yield Recommendation(f"{criterion.label}: {worst.advice}", file, worst.finding, worst.advice)


def _metrics(facts: Facts) -> dict[str, int | None]:
    package, again = facts.package, facts.gate.reproduction
    return {
        "result_file_count": len(package.files),
        "result_script_count": len(package.scripts),
        "result_data_rows": sum(table.rows for table in package.tables) if package.tables else None,
        "result_number_count": len(package.claims),
        "result_numbers_reproduced": again.found if again and again.looked_for else None,
        "result_unmapped_count": sum(criterion == UNMAPPED for criterion in facts.alignment.mapped.values()),
        "result_gate_failures": sum(fault.outcome == FAIL for fault in facts.gate.faults),
        "result_risk_count": sum(answer.answer == NO for answer in facts.answers.values()),
    }


def _documents(package: Package) -> dict[str, str]:
    texts = dict(package.texts)
    for table in [*package.result_tables, *package.tables]:
        if table.path not in package.texts:
            rows = [table.columns, *table.head[: 100 if table.path in package.results else 5]]
            lines = [f"[{table.name}: {table.rows:,} rows]", *("\t".join(row)[:1000] for row in rows)]
            texts[table.path] = texts.get(table.path, "") + "\n".join(lines) + "\n"
    order = [*(p.path for p in package.pages), *package.results, *(s.path for s in package.scripts), *package.data]
    documents, room = {}, _ALL_DOCUMENTS
    for path in dict.fromkeys(order):
        if room and path in texts and not masking.is_private(path):
            documents[path] = scan(texts[path][: 2 * _LONGEST_DOCUMENT], base(path)).text[
                : min(room, _LONGEST_DOCUMENT)
            ]
            room -= len(documents[path])
    return documents
