"""From evidence to a report, by way of a model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from evaluations.core.evidence import Evidence
from evaluations.core.report import Bug, Recommendation, Report, Score
from evaluations.judges import conclude, rules
from evaluations.judges.model import cache as stored
from evaluations.judges.model.config import Config
from evaluations.judges.model.errors import JudgeFailed, Malformed, needing_extra
from evaluations.judges.model.prompts.prompt import VERSION, Prompt, build
from evaluations.judges.model.replies import spread
from evaluations.judges.model.replies.sample import Sample
from evaluations.rubrics import rubric_of
from evaluations.rubrics.reflect import COVERAGE_CAP
from evaluations.rubrics.result import ENTITY_CHECK, GATE


def judge(evidence: Evidence, config: Config, *, samples: int = 1, cache: Path | None = None) -> Report:
    """Raises `JudgeFailed` unless every sample succeeds. `cache` is a folder."""
    if samples < 1:
        raise JudgeFailed("The number of samples must be 1 or more.")
    if rubric_of(evidence).pass_or_fail and not any(evidence.checks.values()):  # The app did not answer.
        return conclude(evidence, config.name, rules.judge(evidence).scores)
    prompt = build(evidence, config.budget)
    drawn = [_sample(prompt, config, number, cache) for number in range(samples)]
    return _report(evidence, config.name, drawn, _provenance(prompt, config, drawn))


def prompt_for_agent(evidence: Evidence) -> Prompt:
    return build(evidence, Config.budget)


def judge_reply(evidence: Evidence, name: str, reply: str) -> Report:
    """Return the report of an agent that has read `prompt_for_agent`. Its reply is checked as a model's is."""
    from evaluations.judges.model.replies import validation

    prompt = prompt_for_agent(evidence)
    try:
        sample = validation.vet(reply, prompt, Config(name, provider="", base_url=""))
    except Malformed as fault:
        raise JudgeFailed(f"The scores were not stored. {fault} Correct that, and submit them all again.") from None
    provenance = {"prompt_version": VERSION, "cut": prompt.cut, "quotations_dropped": sum(sample.dropped.values())}
    return _report(evidence, f"agent:{name}", [sample], {key: value for key, value in provenance.items() if value})


def _report(evidence: Evidence, name: str, drawn: list[Sample], provenance: Mapping[str, object]) -> Report:
    reports = [conclude(evidence, name, _capped(evidence, sample.scores)) for sample in drawn]
    scores = {key: spread.middle([report.scores[key] for report in reports]) for key in reports[0].scores}
    if all(score.value is None for score in scores.values()):
        raise JudgeFailed("No criterion was scored in at least half of the samples. Try a stronger model.")
    scores = _held_to_trial(evidence, scores) if rubric_of(evidence).pass_or_fail else scores
    report = conclude(_with_entities(evidence, drawn), name, scores, **provenance)
    return replace(report, details={**report.details, "spread": spread.rows(reports)}) if len(drawn) > 1 else report


def _sample(prompt: Prompt, config: Config, number: int, cache: Path | None) -> Sample:
    if cache is None:
        return _ask(prompt, config)
    path = stored.entry(cache, prompt, config, number)
    sample = stored.load(path)
    if sample is None:
        sample = _ask(prompt, config)
        stored.store(path, sample)
    return sample


def _ask(prompt: Prompt, config: Config) -> Sample:
    with needing_extra():
        from evaluations.judges.model.asking import ask

        return ask(prompt, config)


def _held_to_trial(evidence: Evidence, scores: dict[str, Score]) -> dict[str, Score]:
    # A model may fail what the browser passed, never the reverse. What it leaves open is not proven.
    held = {}
    for key, seen in rules.judge(evidence).scores.items():
        model_score = scores[key]
        held[key] = (
            seen if seen.value != 10 else model_score if model_score.value == 10 else Score(0.0, model_score.evidence)
        )
    return held


def _with_entities(evidence: Evidence, drawn: list[Sample]) -> Evidence:
    """Adds the model's part of the source-reliability gate. Most samples must agree that a name is invented."""
    if not (entities := evidence.details.get("entities")):
        return evidence
    invented = [name for name in entities if 2 * sum(name in sample.invented for sample in drawn) > len(drawn)]
    finding = f"The model says that these do not exist: {'; '.join(invented)}."
    if not invented:
        finding = f"The model doubted none of {len(entities)} names and citations. It looked none up."
    row = {"check": ENTITY_CHECK, "outcome": "FAIL" if invented else "PASS", "finding": finding}
    details = {**evidence.details, "gate": [row if r["check"] == ENTITY_CHECK else r for r in evidence.details["gate"]]}
    if not invented:
        return replace(evidence, details=details)
    return replace(
        evidence,
        details={**details, "source_reliability": "UNRELIABLE"},
        bugs=(*evidence.bugs, Bug(finding, "Look each one up.", key="invented_entity")),
        recommendations=(Recommendation(f"{GATE}: Verify or remove {'; '.join(invented)}."), *evidence.recommendations),
    )


def _capped(evidence: Evidence, scores: dict[str, Score]) -> dict[str, Score]:
    # The rubric's own audit says whether the cap applies, so the two cannot disagree.
    grade = rubric_of(evidence).grade(conclude(evidence, "", scores), evidence.metrics)
    if not any(finding.code == "coverage_cap" for finding in grade.audit):
        return scores
    given = scores["coverage"]
    note = f"Capped at {COVERAGE_CAP}, from the model's {given.value:g}: no findings and no gaps were logged."
    return {**scores, "coverage": Score(float(COVERAGE_CAP), f"{note} {given.evidence}")}


def _provenance(prompt: Prompt, config: Config, drawn: list[Sample]) -> dict[str, str | int]:
    cached = sum(sample.cached for sample in drawn)
    dropped = sum(sum(sample.dropped.values()) for sample in drawn)
    return {
        "model": config.model,
        "prompt_version": VERSION,
        "input_tokens": sum(sample.input_tokens for sample in drawn),
        "output_tokens": sum(sample.output_tokens for sample in drawn),
        "samples": len(drawn),
        "cached": "yes" if cached == len(drawn) else "partly" if cached else "no",
        "budget": config.budget,
        **({"cut": prompt.cut} if prompt.cut else {}),
        **({"quotations_dropped": dropped} if dropped else {}),
    }
