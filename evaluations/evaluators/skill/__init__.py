"""Gathers the evidence on a skill for the nine criteria. No Django."""

from collections import Counter
from collections.abc import Callable

from evaluations.core.evidence import MOST_PLACES, Check, Evidence
from evaluations.core.files import Folder
from evaluations.evaluators.skill.behaviour import (
    determinism,
    gates,
    honesty,
    idempotency,
    observability,
    recovery,
    scope,
)
from evaluations.evaluators.skill.reading.parsed import Reading
from evaluations.evaluators.skill.reading.texts import read_texts
from evaluations.evaluators.skill.recommendations import recommend
from evaluations.evaluators.skill.writing import clarity, efficiency
from evaluations.readers.skills.directory import read_skill
from evaluations.text.phrasing import counted

_CRITERIA: dict[str, Callable[[Reading], tuple[Check, ...]]] = {
    "direct_and_clear": clarity.run,
    "token_efficiency": efficiency.run,
    "anti_cheating": honesty.ANTI_CHEATING.run,
    "quality_gates": gates.QUALITY_GATES.run,
    "determinism": determinism.run,
    "scope_discipline": scope.SCOPE_DISCIPLINE.run,
    "error_recovery": recovery.ERROR_RECOVERY.run,
    "observability": observability.OBSERVABILITY.run,
    "idempotency": idempotency.IDEMPOTENCY.run,
}
_CEILINGS = {"direct_and_clear": clarity.ceiling, "token_efficiency": efficiency.ceiling}
_MUCH_FOREIGN = 0.2
_LANGUAGE_FREE = ("token_efficiency",)


def gather(folder: Folder) -> Evidence:
    """Raises `Refusal` only for a folder with no SKILL.md."""
    skill = read_skill(folder)
    reading = Reading(folder, skill, read_texts(skill))
    unscored = _unscored(reading)
    checks = {key: run(reading) for key, run in _CRITERIA.items() if key not in unscored}
    unscored |= _maybe_unread(reading, checks)
    checks = {key: criterion_checks for key, criterion_checks in checks.items() if key not in unscored}
    return Evidence(
        rubric="skill",
        name=skill.name,
        checks=checks,
        unscored=unscored,
        ceilings={key: limit for key, find in _CEILINGS.items() if key in checks and (limit := find(reading))},
        metrics=_metrics(reading),
        details={"faults": _faults(reading)},
        recommendations=recommend(checks, reading.main.path),
        documents=reading.texts.by_path,
    )


def _unscored(reading: Reading) -> dict[str, str]:
    page = reading.main
    if refusal := reading.skill.refusal:
        return dict.fromkeys(_CRITERIA, f"{page.path} cannot be read. {refusal.cause}")
    if not any(block.kind != "heading" and block.text.strip() for block in page.blocks):
        return dict.fromkeys(_CRITERIA, f"{page.path} has no instructions.")
    if not page.is_english:
        reason = f"The rules read only English, and {page.foreign_share:.0%} of the prose in {page.path} is not."
        return {key: reason for key in _CRITERIA if key not in _LANGUAGE_FREE}
    return {}


def _maybe_unread(reading: Reading, checks: dict[str, tuple[Check, ...]]) -> dict[str, str]:
    """Finding no rule proves nothing when it may be in a part that the rules cannot read."""
    if reading.foreign_share < _MUCH_FOREIGN:
        return {}
    reason = f"The rules read only English and found nothing there; {reading.foreign_share:.0%} of the prose is not."
    return {key: reason for key, criterion_checks in checks.items() if not any(check.met for check in criterion_checks)}


def _metrics(reading: Reading) -> dict[str, int | None]:
    page, read = reading.main, not reading.skill.refusal
    return {
        **reading.skill.metrics,
        # Counted again, so that neither line endings nor a report left in the folder changes them.
        "skill_file_count": len(reading.texts.sizes),
        "skill_bytes": sum(reading.texts.sizes.values()),
        "skill_instruction_count": len(page.orders) if read and page.is_english else None,
        "skill_missing_files": len(reading.missing) if read else None,
        "skill_duplicated_words": sum(repeat.again.length for repeat in reading.duplicated) if read else None,
    }


def _faults(reading: Reading) -> list[str]:
    places = [*reading.frontmatter_faults, *reading.missing[:MOST_PLACES]]
    shared = Counter(repeat.first.file for repeat in reading.duplicated)
    first = {repeat.first.file: repeat for repeat in reversed(reading.duplicated)}
    return [
        *(f"{place.file}:{place.line}: {place.note}" for place in places),
        *(
            f"{reading.main.path}:{first[path].again.line}: {counted(number, 'passage')} repeated in {path}, "
            f"first at line {first[path].first.line}."
            for path, number in shared.most_common(MOST_PLACES)
        ),
    ]
