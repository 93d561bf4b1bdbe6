import itertools
import json

from tests import samples
from tests.loop.helpers import day

TOPICS = {"heat pumps": 4.6, "kelp": 7.9, "sleep": 6.1, "tides": 5.2, "yeast": 8.3}
GAINS = (1.4, 0.5, 0.9, 1.2, 0.5)
_days = itertools.count()


def raised(gains, topics=TOPICS):
    """The first topics, each this much higher."""
    return {topic: round(level + gain, 1) for (topic, level), gain in zip(topics.items(), gains, strict=False)}


def version(scores, cost=None, more=None, **labels):
    """A folder with a reflection for each case, and an evalsite.json. A list of scores is a case's repeats.

    Each call's runs are later than the last's. `more` has a case's further fields.
    """
    folder = "-".join(labels.values()) or "runs"
    files = {f"{folder}/evalsite.json": json.dumps({"labels": labels, "metrics": {"cost_usd": cost}})}
    for case, repeats in scores.items():
        for score in repeats if isinstance(repeats, list) else [repeats]:
            number = next(_days)
            date = (day(-300) + (day(1) - day(0)) * number / 100).isoformat()
            fields = {"name": f"run-{number}", "case": case, "date": date, **(more or {}).get(case, {})}
            files[f"{folder}/{number}.json"] = samples.reflection((score,) * 6, **fields)
    return files
