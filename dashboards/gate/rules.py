"""What a gate asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from dashboards.versions.sides import Labels, typed_labels
from evaluations.core.errors import Refusal, quote
from evaluations.rubrics import BUILT_IN, RubricSet
from evaluations.text.slugs import slug

CHECKS = ("verdict", "shift", "regression", "audit")
USUAL_CHECKS = ("verdict", "shift", "regression")


@dataclass(frozen=True)
class Rules:
    min_score: float | None
    min_bands: dict[str, str]  # By rubric.
    fail_on: tuple[str, ...]
    audit_codes: tuple[str, ...]  # Empty for any.
    allow_empty: bool = False
    allow_incomplete: bool = False
    allow_unread: bool = False
    against: Labels = field(default_factory=dict)  # The runs that the chosen ones must be no worse than.

    @classmethod
    def asked(
        cls,
        *,
        rubric: str | None = None,
        min_score: float | None = None,
        min_band: Iterable[str] = (),
        fail_on: Iterable[str] = (),
        audit_code: Iterable[str] = (),
        allow_empty: bool = False,
        allow_incomplete: bool = False,
        allow_unread: bool = False,
        rubrics: RubricSet = BUILT_IN,
        against: Iterable[str] = (),
    ) -> Self:
        """Make the rules from what a person typed. Each list's entries may hold several, between commas."""
        scale = rubrics[rubric].scale if rubric and rubric in rubrics else rubrics.widest_scale
        if min_score is not None and min_score not in scale:
            raise Refusal(f"The lowest score must be a number from {scale}.")
        bands = _bands(_split(min_band), rubric, rubrics)
        codes = _among(audit_code, tuple(rubrics.audit_titles), "an audit code")
        checks = _among([*fail_on, *(["audit"] if codes else [])], CHECKS, "something to fail on")
        base = typed_labels(against)
        if min_score is None and not (bands or checks or base):
            checks = USUAL_CHECKS
        return cls(min_score, bands, checks, codes, allow_empty, allow_incomplete, allow_unread, base)


def _split(texts: Iterable[str]) -> list[str]:
    return [part.strip() for text in texts for part in text.split(",")]


def _among(texts: Iterable[str], known: tuple[str, ...], what: str) -> tuple[str, ...]:
    words = _split(texts)
    for word in words:
        if slug(word) not in known:
            raise Refusal(f"{quote(word)} is not {what}. Choose from {', '.join(known)}.")
    return tuple(name for name in known if name in map(slug, words))


def _bands(words: list[str], only: str | None, rubrics: RubricSet) -> dict[str, str]:
    bands = [(key, band) for key, rubric in rubrics.items() if only in (None, key) for band in rubric.bands]
    least: dict[str, str] = {}
    for word in words:
        fitting = {key: band.name for key, band in bands if slug(word) in map(slug, (band.name, *band.aliases))}
        # "Failed" is a band of one rubric, and only another way to say FAIL in a second.
        named = {key: name for key, name in fitting.items() if slug(name) == slug(word)}
        if not fitting:
            known = ", ".join(dict.fromkeys(band.name for _, band in bands))
            raise Refusal(
                f"{quote(word)} is not a band{f' of the {only} rubric' if only else ''}. Choose from {known}."
            )
        least |= named or fitting
    return least
