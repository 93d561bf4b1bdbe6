"""Turns another tool's results into runs: one for each case, trial and arm."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from evaluations.core.errors import Problem
from evaluations.core.files import File
from evaluations.core.report import SOURCE, Bug, Report, fingerprint
from evaluations.core.storable import storable
from evaluations.ingest.discovery.other_tools.masking import Masker
from evaluations.ingest.items import FoundRun, Item, Moment
from evaluations.readers.fields.basics import filled
from evaluations.readers.results.cases import Case, Results, Total, name_from
from evaluations.rubrics.checks import BASELINE_ARMS, CHECKS
from evaluations.rubrics.own import DEFINITION
from evaluations.text.phrasing import counted, shortened

_NO_CASES = "No case was found in it, so nothing was stored. Check that the evaluation ran, and lists each case."


def items_of(results: Results, kept: File, path: str, moment: Moment, masker: Masker) -> Iterator[Item]:
    """Yield an item for each case, and then one for what is to be said of the file. `kept` is its masked copy."""
    maker = _Maker(results, masker, kept.name)
    for position, case in enumerate(results):
        report, identity = maker.report(case)
        when = Moment.first(report=case.date) if case.date else moment
        yield Item(path, runs=[FoundRun(report, path, kept, position, identity, when, report.name, maker.suite(case))])
    causes = results.problems or ([] if results.count else [_NO_CASES])
    notes = [*results.notes]
    if masker.secrets:
        notes.append(f"Masked in all that is stored: {counted(len(masker.secrets), 'secret')}.")
    if causes or notes:
        problems, remarks = ([Problem(path, masker.text(text)) for text in texts] for texts in (causes, notes))
        yield Item(path, problems=problems, notes=remarks)


def content_hash(results: Results) -> str:
    """Return a name for an evaluation that has no id. It is the same however the file was saved."""
    digest = ""
    for case in results:
        digest = fingerprint([digest, repr(case)])
    return digest[:7]


class _Maker:
    def __init__(self, results: Results, masker: Masker, file_name: str) -> None:
        self._results, self._mask, self._file_name = results, masker.text, file_name
        self._seen: Counter[Hashable] = Counter()
        # A file's totals are wrong once, so the first case that each concerns carries it.
        self._totals = [] if results.left_out else list(results.totals)
        details = defaultdict(set)
        for case in results:
            details[case.name].add(case.detail)
        self._shared_names = {name for name, found in details.items() if len(found) > 1}
        self._suite, self._version = self._mask(name_from(results.suite)), self._mask(name_from(results.version))

    def suite(self, case: Case) -> str:
        return self._mask(name_from(case.suite)) if case.suite else self._suite

    def report(self, case: Case) -> tuple[Report, str]:
        """Return the case's report, and a digest that is the same whenever this very trial is sent."""
        results, mask = self._results, self._mask
        name = mask(name_from(f"{case.name} ({case.detail})") if case.name in self._shared_names else case.name)
        labels = self._labels(case)
        texts = {storable(key): mask(text) for key, text in case.texts.items()}
        shown = (results.rubric or CHECKS).details
        details = {key: texts.pop(key) for key in shown if key in texts} | {"other": {**texts, "case": name}}
        source = {"tool": results.tool, "labels": labels, "trial": name_from(case.trial)}
        is_table = results.tool == "table"
        is_placed = case.date or case.labels.keys() & {"version", "commit"}
        if is_table and not is_placed:  # Only its file tells this row from an equal one of another day.
            source["loose_in"] = self._file_name
        details |= {DEFINITION: results.rubric.definition} if results.rubric else self._checked(case, labels)
        report = Report(
            rubric=results.rubric.key if results.rubric else CHECKS.key,
            scores=case.scores,
            name=name,
            date=case.date or results.date,
            overall=None if case.score is None else Decimal(str(round(case.score * 10, 4))),
            band=None if case.passed is None else "PASS" if case.passed else "FAIL",
            metrics={storable(key): value for key, value in case.metrics.items() if value is not None},
            bugs=() if labels.get("arm") in BASELINE_ARMS else _bugs(name, details),
            details={**details, SOURCE: filled(**source)},
            version=self._version_of(case, labels),
        )
        # An iteration's name or a row is unique only within its suite. A tool's own id is unique anywhere.
        within = self.suite(case) if is_table or results.tool == "skill-creator" else ""
        trial = case.id or [self._version, labels.get("arm"), case.labels.get("model"), name, case.trial]
        identity = fingerprint([results.tool, within, self._row(case) if is_table else trial])
        self._seen[identity] += 1
        return report, fingerprint([identity, self._seen[identity]])

    def _labels(self, case: Case) -> dict[str, str]:
        labels = {"tool": self._results.tool, **self._results.labels, **filled(**case.labels)}
        if "commit" not in labels:
            labels.setdefault("version", self._version_of(case, labels))
        return {key: shortened(self._mask(name_from(value)), 200) for key, value in labels.items() if value}

    def _version_of(self, case: Case, labels: dict[str, str]) -> str:
        day = f"{case.date:%Y-%m-%d}" if case.date and self._results.tool == "table" else ""
        return labels.get("version") or labels.get("commit") or day or self._version

    def _row(self, case: Case) -> list[Any]:
        scores = {key: score.value for key, score in case.scores.items() if score.value is not None}
        figures = {key: float(value) for key, value in case.metrics.items() if value is not None}
        stated = [case.passed, case.share, scores, [check.evidence for check in case.checks]]
        return [case.name, str(case.date), case.labels, case.texts, figures, stated]

    def _checked(self, case: Case, labels: dict[str, str]) -> dict[str, Any]:
        checks = []
        for check in case.checks:
            checks.append(asdict(check) | {"name": self._mask(check.name), "evidence": self._mask(check.evidence)})
        own_totals = [total for total in self._totals if total.arm in ("", labels.get("arm"))]
        self._totals = [total for total in self._totals if total not in own_totals]
        wrong = [self._wrong(total) for total in (*case.totals, *own_totals) if total.is_wrong]
        return filled(checks=checks, wrong_totals=wrong)

    def _wrong(self, total: Total) -> dict[str, Any]:
        return {"what": self._mask(name_from(total.what)), "stated": total.stated, "found": round(total.found or 0, 4)}


def _bugs(case: str, details: dict[str, Any]) -> tuple[Bug, ...]:
    failed = {c["name"]: c for c in details.get("checks", ()) if c["counts"] and c["passed"] is False}
    return tuple(Bug(f"Case “{case}” fails: {name}", check["evidence"], key=name) for name, check in failed.items())
