"""The short sentences that checks cite their evidence in."""

from collections.abc import Sequence

from evaluations.core.evidence import MOST_PLACES, Check, Place
from evaluations.evaluators.shared.scales import ramp
from evaluations.text.phrasing import counted


def cite(places: Sequence[Place]) -> str:
    return f"{places[0].file}:{places[0].line}" + (f" +{len(places) - 1}" if len(places) > 1 else "")


def falling(value: float, good: float, bad: float) -> float:
    """1 up to `good`, 0 from `bad`, and a straight line between."""
    return round(ramp(value, bad, good), 3)


def check(key: str, finding: str, met: float, weight: float, advice: str, places: Sequence[Place] = ()) -> Check:
    return Check(key, finding, met, weight, advice if met < 1 else "", tuple(dict.fromkeys(places))[:MOST_PLACES])


def fault(key: str, noun: str, places: Sequence[Place], met: float, weight: float, advice: str) -> Check:
    """Return a check on something unwanted, which says nothing when there is none."""
    finding = f"{counted(len(places), noun)} ({places[0].file}:{places[0].line})." if places else ""
    return check(key, finding, met, weight, advice, places)
