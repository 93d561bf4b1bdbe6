"""Why an input was not accepted."""

from dataclasses import dataclass


class Refusal(Exception):
    """Input that cannot be read. The message is for the person who sent it."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        return f"Line {self.line}: {self.cause}" if self.line else self.cause


class NotAReport(Refusal):
    """It resembles a report but is none, so a search passes over it."""


class BlankTemplate(NotAReport):
    def __init__(self, line: int | None = None) -> None:
        super().__init__(
            "This is a blank template, with placeholders where the results belong. Fill it in first.", line
        )


class LimitExceeded(Refusal):
    pass


class Invalid(Refusal):
    """Refused values, as a message for each field."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(fields.values()))
        self.fields = fields


class NotFound(Refusal):
    """What was named does not exist."""


class Conflict(Refusal):
    """The request is sound, but what is stored does not allow it, or has changed since the caller looked."""


@dataclass(frozen=True)
class Problem:
    path: str
    message: str


class Unread(Problem):
    """A file that was passed over unread, though it may be a report."""


def quote(value: object, width: int = 60) -> str:
    """Return a value from a file, short enough to stand in a message."""
    text = " ".join(str(value)[:1000].split())
    return f"“{text[: width - 1]}…”" if len(text) > width else f"“{text}”"


class StorageFault(OSError):
    """The file store failed, or did not answer. That may pass, so it is nobody's bad input."""
