"""What is counted in a transcript, and the reading of its records."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.readers.results.cases import sum_of, text_from
from evaluations.readers.results.shapes import date_from, number_from, objects
from evaluations.readers.results.stream import documents

Record = dict[str, Any]
_LONGEST_REQUEST = 1000


@dataclass
class Figures:
    tool: str
    session_id: str = ""
    request: str = ""
    started: datetime | None = None
    ended: datetime | None = None
    seconds: float | None = None  # Where the file states it.
    tokens: float | None = None
    cost: float | None = None
    turns: int = 0  # The model's replies.
    tool_calls: int = 0
    tool_errors: int | None = 0  # None where the format does not mark them.
    models: Counter[str] = field(default_factory=Counter)
    skills: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)

    def note_time(self, stamp: Any) -> None:
        if isinstance(stamp, str) and stamp[:1].isdigit() and (moment := date_from(stamp)):
            self.started, self.ended = min(moment, self.started or moment), max(moment, self.ended or moment)

    def note_request(self, text: Any) -> None:
        if isinstance(text, str) and not self.request:
            self.request = text_from(text, _LONGEST_REQUEST)

    def note_model(self, name: Any) -> None:
        if isinstance(name, str) and name and not name.startswith("<"):  # "<synthetic>" marks the client's own words.
            self.models[text_from(name, 100)] += 1

    def note_skill(self, name: Any) -> None:
        if isinstance(name, str) and name:
            self.skills.add(text_from(name, 100))

    def metrics(self) -> dict[str, Any]:
        """Return the figures that the transcript gives. One that it lacks is left out, and never 0."""
        elapsed = (self.ended - self.started).total_seconds() if self.started and self.ended else None
        figures = {
            "total_tokens": self.tokens,
            "cost_usd": number_from(self.cost),
            "duration_seconds": number_from(elapsed if self.seconds is None else self.seconds),
            "turns": self.turns,
            "tool_calls": self.tool_calls,
            "tool_errors": self.tool_errors,
            "model": self.models.most_common(1)[0][0] if self.models else None,
            "skills_used": sorted(self.skills) or None,
        }
        return {name: value for name, value in figures.items() if value is not None}


def records(file: File, figures: Figures) -> Iterator[Record]:
    """Yield each line's object. A transcript that breaks off is read up to there, and says so."""
    try:
        for record in documents(file, unused=["toolUseResult", "snapshot"]):
            if isinstance(record, dict):
                yield record
    except Refusal as refusal:
        figures.problems.append(f"{refusal} The figures cover only what comes before it.")


def summed(record: Record, *keys: str) -> float | None:
    return sum_of(*(number_from(record.get(key)) for key in keys))


def text_in(content: Any) -> str:
    """Return a message's text, whether it is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in objects(content) if isinstance(part.get("text"), str))
