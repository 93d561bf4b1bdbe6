from datetime import UTC, datetime, timedelta

from tests import samples

START = datetime(2026, 1, 1, 12, tzinfo=UTC)
WOBBLE = (0, 0.3, -0.2, 0.1, -0.3, 0.2, -0.1)


def day(number):
    return START + timedelta(days=number)


def runs(levels, first=0, **more):
    """One reflection a day, each near its level. A function among `more` is given the day's number."""
    files = {}
    for number, level in enumerate(levels, first):
        fields = {key: value(number) if callable(value) else value for key, value in more.items()}
        scores = (round(level + WOBBLE[number % 7], 1),) * 6
        files[f"{number:03}.json"] = samples.reflection(
            scores, name=f"day-{number}", date=day(number).isoformat(), **fields
        )
    return files


def with_bugs(number, *descriptions):
    return runs([7], number, bugs=[{"description": text, "classification": "pipeline_bug"} for text in descriptions])
