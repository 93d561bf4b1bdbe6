"""Turns what the checks found into evidence: sentences, suggestions and keys that follow a fault across versions."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evaluations.core.evidence import MOST_PLACES, Check, Evidence, Place
from evaluations.core.report import Recommendation
from evaluations.evaluators.output.findings import Fault, Probe, Review
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.shared.secrets.scanner import Secret
from evaluations.rubrics.critic import EXPOSED_SECRET, TYPES

MOST_SHOWN = 5
MOST_TRACKED = 200
_GRAVE = 4
_SECRETS = "secrets"
_HARD_CODED = re.compile(r"(hard)[ -]?(cod)", re.I)


def assemble(source: Source, type: str, review: Review, secrets: Sequence[Secret]) -> Evidence:
    probes = [_secrets(secrets), *review.probes]
    faulty = sorted((probe for probe in probes if probe.faults), key=lambda probe: (probe.ceiling, probe.met))
    unscored = {key: _harmless(why) for key, why in review.unscored.items() if all(p.criterion != key for p in faulty)}
    checks = {
        criterion.key: tuple(
            _check(source.name, probe)
            for probe in probes
            # Where finding nothing proves nothing, it earns nothing either.
            if probe.criterion == criterion.key
            and (probe.faults or probe.caveat or criterion.key not in review.unscored)
        )
        for criterion in TYPES[type]
        if criterion.key not in unscored
    }
    return Evidence(
        rubric="critic",
        name=source.name,
        variant=type,
        checks=checks,
        unscored=unscored,
        ceilings={
            probe.criterion: (probe.ceiling, f"Held to {probe.ceiling} by: {probe.label.lower()}.")
            for probe in reversed(faulty)
            if probe.criterion in checks
        },
        metrics={
            "output_lines": source.whole.rstrip("\n").count("\n") + 1,
            "output_faults": sum(len(probe.faults) for probe in faulty),
            "output_secrets": len(secrets),
            **review.metrics,
        },
        details={
            "type": type.capitalize(),
            **_decision_note(faulty),
            "strengths": [probe.strength for probe in (*probes[1:], probes[0]) if probe.strength and not probe.faults],
            "weaknesses": [sentence for probe in faulty for sentence in _weaknesses(probe)],
            "issues": dict(issue for probe in faulty for issue in _issues(probe)),
        },
        recommendations=tuple(item for probe in faulty for item in _recommendations(source.name, probe)),
        documents={source.name: source.whole},
    )


def _decision_note(faulty: Sequence[Probe]) -> dict[str, str]:
    # A mean can hide a grave fault, and INCOMPLETE says nothing of one.
    grave = [_sentence(p, _in_order(p)[0]) for p in faulty if p.ceiling <= _GRAVE or p.met < _GRAVE / 10]
    return {"decision_note": f"Mend first: {' '.join(grave[:3])}"} if grave else {}


def _secrets(secrets: Sequence[Secret]) -> Probe:
    fix = "take the {} out, read it from an environment variable or a secret store, and revoke it"
    faults = [Fault(s.line, f"Hard-coded secret ({s.kind})", "", fix.format(s.kind), s.kind) for s in secrets]
    return Probe("security", _SECRETS, "Secrets", faults, float(not faults), "The scan for secrets is clean.", 1, 0)


def _harmless(text: str) -> str:
    """Words quoted from the file must not read as a finding of a secret, which would reject it."""
    text = " ".join(text.split())
    bare = re.sub("[*`]", "", text)
    if not _HARD_CODED.search(bare) and not EXPOSED_SECRET.search(bare):
        return text
    bare = _HARD_CODED.sub("\\1\u2011\\2", " ".join(bare.split()))
    return EXPOSED_SECRET.sub(lambda match: match[0].rpartition(" ")[0] + " …", bare)


def _sentence(probe: Probe, fault: Fault) -> str:
    text = f"{fault.problem} at line {fault.line}{': ' if fault.detail else ''}{fault.detail.rstrip('.')}."
    return text if probe.key == _SECRETS else _harmless(text)


def _in_order(probe: Probe) -> list[Fault]:
    return sorted(probe.faults, key=lambda fault: fault.line)


def _lines(faults: Sequence[Fault]) -> str:
    numbers = sorted({fault.line for fault in faults})
    return ", ".join(f"line {number}" for number in numbers[:3]) + (" and later" if numbers[3:] else "")


def _rest(probe: Probe, faults: Sequence[Fault]) -> str:
    return f"{probe.label}: {len(faults):,} more, at {_lines(faults)}."


def _weaknesses(probe: Probe) -> Iterator[str]:
    faults = _in_order(probe)
    yield from (_sentence(probe, fault) for fault in faults[:MOST_SHOWN])
    if rest := faults[MOST_SHOWN:]:
        yield _rest(probe, rest)


def _issues(probe: Probe) -> Iterator[tuple[str, str]]:
    """More than are shown, so that a fault pushed off the short list does not pass for mended."""
    faults = _in_order(probe)
    seen: Counter[str] = Counter()
    for fault in faults[:MOST_TRACKED]:
        digest = hashlib.sha256(" ".join(fault.about.casefold().split()).encode(errors="replace")).hexdigest()[:12]
        seen[digest] += 1
        yield f"{probe.key}:{digest}:{seen[digest]}", _sentence(probe, fault)
    if rest := faults[MOST_TRACKED:]:
        yield f"{probe.key}:more", _rest(probe, rest)


def _advice(fault: Fault) -> str:
    return _harmless(f"At line {fault.line}, {fault.fix}.")


def _recommendations(name: str, probe: Probe) -> Iterator[Recommendation]:
    alike: dict[str, list[Fault]] = {}
    for fault in _in_order(probe):
        alike.setdefault(fault.fix, []).append(fault)
    for fix, faults in list(alike.items())[:MOST_SHOWN]:
        yield Recommendation(_harmless(f"At {_lines(faults)}, {fix}."), name, _sentence(probe, faults[0]))


def _check(name: str, probe: Probe) -> Check:
    faults = _in_order(probe)
    if not faults:
        return Check(probe.key, probe.strength or _harmless(probe.caveat), 1, probe.weight)
    finding = f"{probe.label}: {len(faults):,} ({_lines(faults)})."
    if probe.ceiling <= _GRAVE and faults[0].detail:
        finding += f" {_sentence(probe, faults[0])}"
    places = tuple(Place(name, fault.line, _sentence(probe, fault)) for fault in faults[:MOST_PLACES])
    return Check(probe.key, finding, round(probe.met, 3), probe.weight, _advice(faults[0]), places)
