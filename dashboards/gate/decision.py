"""The gate's decision, from plain values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from dashboards.gate.rules import Rules
from evaluations.core.errors import Problem, Refusal
from evaluations.rubrics import BUILT_IN, INCOMPLETE, Rubric, RubricSet

Outcome = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class GatedRun:
    id: int
    name: str
    subject: str
    rubric: str
    judge: str
    overall: float | None
    band: str
    audit: dict[str, str] = field(default_factory=dict)  # Messages, by code.
    url: str | None = None
    reason: str = ""  # The rubric's, for a band that the overall does not explain.
    is_partial: bool = False  # Some criteria are unscored, though a sprint's verdict keeps its band.


@dataclass(frozen=True)
class Drop:
    run: int  # A gated run at the new level.
    before: float
    after: float
    runs_after: int


@dataclass(frozen=True)
class Facts:
    runs: Sequence[GatedRun]
    drops: Sequence[Drop] = ()
    regressions: Sequence[tuple[int, str]] = ()  # Each bug's id and title.
    unfinished: Sequence[int] = ()  # Uploads that were not read to their end.
    unread: Sequence[Problem] = ()
    ungraded: Sequence[str] = ()  # The paths of sessions and skills that have no run.
    as_sent: Sequence[GatedRun] = ()  # Runs of which the upload held an earlier revision, graded by that.


@dataclass(frozen=True)
class GateCheck:
    name: str
    outcome: Outcome
    message: str  # Evalsite's own words.
    run: int | None = None
    quote: str = ""  # Words that may be a report's.


def decide(rules: Rules, facts: Facts, rubrics: RubricSet = BUILT_IN) -> list[GateCheck]:
    """Return the gate's checks. The gate passes if none of these failed."""
    checks = [_unfinished(pk) for pk in facts.unfinished]
    checks += [_unread(file, allowed=rules.allow_unread) for file in facts.unread]
    if not facts.runs:
        return [*checks, _empty(allowed=rules.allow_empty)]
    keys = sorted({run.rubric for run in facts.runs if run.rubric in rubrics})
    if keys and rules.min_bands and rules.min_bands.keys().isdisjoint(keys):
        asked = " or ".join(sorted(set(rules.min_bands.values())))
        raise Refusal(f"The chosen runs follow {' and '.join(keys)}, where {asked} is no band. Choose a rubric.")
    checks += [check for run in facts.runs for check in _of_run(rules, run, rubrics.get(run.rubric))]
    for run in facts.as_sent:
        failed = [check for check in _of_run(rules, run, rubrics.get(run.rubric)) if check.outcome == "failed"]
        checks += [replace(c, message=f"The upload held an earlier revision. {c.message}") for c in failed]
    checks += [_ungraded(path, allowed=rules.allow_incomplete) for path in facts.ungraded]
    if "shift" in rules.fail_on:
        checks += map(_drop, facts.drops) if facts.drops else [GateCheck("shift", "passed", "No new downward shift.")]
    if "regression" in rules.fail_on:
        back = [
            GateCheck("regression", "failed", f"Resolved bug {pk} is back.", quote=t) for pk, t in facts.regressions
        ]
        checks += back or [GateCheck("regression", "passed", "No resolved bug is back.")]
    return checks


def _unfinished(upload: int) -> GateCheck:
    advice = "Wait for it, or if its receipt says that it failed, send it again."
    return GateCheck("upload", "failed", f"Upload {upload} has not been read to its end. {advice}")


def _unread(file: Problem, *, allowed: bool) -> GateCheck:
    message = "A file was not read." if allowed else "A file was not read. Mend it, or give --allow-unread."
    # A long path keeps its end, which names the file.
    path = file.path if len(file.path) <= 120 else f"…{file.path[-119:]}"
    return GateCheck("unread", "skipped" if allowed else "failed", message, quote=f"{path}: {file.message}")


def _ungraded(path: str, *, allowed: bool) -> GateCheck:
    message = "A session or a skill has no run, so nothing checked it."
    return GateCheck("complete", "skipped" if allowed else "failed", message, quote=path)


def _empty(*, allowed: bool) -> GateCheck:
    if allowed:
        return GateCheck("runs", "skipped", "No run matches.")
    advice = "Upload some first, check the project and the filters, or give --all-uploads or --allow-empty."
    return GateCheck("runs", "failed", f"No run matches. {advice}")


def _outcome(passed: bool) -> Outcome:
    return "passed" if passed else "failed"


def _of_run(rules: Rules, run: GatedRun, rubric: Rubric | None) -> Iterator[GateCheck]:
    if rubric is None:
        message = "Its rubric is unknown here, so it cannot be checked. Exclude the run, or choose a rubric."
        yield GateCheck("rubric", "failed", message, run.id, run.rubric)
        return
    if run.band == INCOMPLETE:
        outcome: Outcome = "skipped" if rules.allow_incomplete else "failed"
        yield GateCheck("complete", outcome, f"It is INCOMPLETE. {run.reason}".strip(), run.id)
    elif (run.is_partial or run.overall is None) and not rubric.is_failing(run.band):
        outcome = "skipped" if rules.allow_incomplete else "failed"
        yield GateCheck("complete", outcome, f"It is {run.band}, but not wholly tested. {run.reason}".strip(), run.id)
    if rules.min_score is not None:
        yield _score(run, rubric, rules.min_score)
    if rules.min_bands and run.band != INCOMPLETE:
        yield _band(run, rubric, rules.min_bands.get(run.rubric))
    if "verdict" in rules.fail_on and run.band != INCOMPLETE:
        passed = not rubric.is_failing(run.band)
        yield GateCheck("verdict", _outcome(passed), f"Its band is {run.band}. {run.reason}".strip(), run.id)
    if "audit" in rules.fail_on:
        codes = [code for code in run.audit if code in rules.audit_codes or not rules.audit_codes]
        message = f"The audit found {', '.join(codes) or 'nothing that was asked about'}."
        yield GateCheck("audit", _outcome(not codes), message, run.id, " ".join(run.audit[code] for code in codes))


def _score(run: GatedRun, rubric: Rubric, least: float) -> GateCheck:
    if least not in rubric.scale:
        return GateCheck("score", "failed", f"{least:g} is off its scale, {rubric.scale}. Choose a rubric.", run.id)
    if run.overall is None:
        return GateCheck("score", "skipped" if run.band == INCOMPLETE else "failed", "It has no score.", run.id)
    passed = run.overall >= least
    message = f"{run.overall:.1f} is {'at least' if passed else 'below'} {least:g}."
    return GateCheck("score", _outcome(passed), message, run.id)


def _band(run: GatedRun, rubric: Rubric, least: str | None) -> GateCheck:
    if least is None:
        return GateCheck("band", "skipped", f"No lowest band was given for the {run.rubric} rubric.", run.id)
    best_first = [band.name for band in rubric.bands]
    passed = run.band in best_first[: best_first.index(least) + 1]
    message = f"{run.band} is {'at least' if passed else 'below'} {least}. {run.reason}"
    return GateCheck("band", _outcome(passed), message.strip(), run.id)


def _drop(drop: Drop) -> GateCheck:
    message = f"The score fell from {drop.before:.1f} to {drop.after:.1f}, and has stayed for {drop.runs_after} runs."
    return GateCheck("shift", "failed", message, drop.run)
