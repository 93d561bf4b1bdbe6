"""How much one input may ask of the machine. Each limit is an environment setting."""

import os
from dataclasses import dataclass

from evaluations.core.errors import LimitExceeded

MIB = 1024**2
GIB = 1024**3


def human_size(size: float) -> str:
    for unit, scale in (("GiB", GIB), ("MiB", MIB), ("KiB", 1024)):
        if size >= scale:
            return f"{size / scale:.1f}".removesuffix(".0") + f" {unit}"
    return f"{size:.0f} bytes"


@dataclass(frozen=True)
class Limit:
    setting: str
    default: int
    wording: str
    advice: str = "Split it up"

    @property
    def value(self) -> int:
        text = os.environ.get(self.setting, "").strip()
        if not text:
            return self.default
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f"{self.setting} must be a whole number above 0, not {text!r}.")
        return int(text)

    def exceeded(self, line: int | None = None) -> LimitExceeded:
        amount = human_size(self.value) if self.setting.endswith("BYTES") else f"{self.value:,}"
        cause = f"Over the limit of {self.wording.format(amount)} ({self.setting})."
        return LimitExceeded(f"{cause} {self.advice}, or raise that setting.", line)

    def check(self, amount: float) -> None:
        if amount > self.value:
            raise self.exceeded()


UPLOAD_BYTES = Limit("EVALSITE_MAX_UPLOAD_BYTES", 2 * GIB, "{} sent in one upload")
UNPACKED_BYTES = Limit("EVALSITE_MAX_UNPACKED_BYTES", 8 * GIB, "{} unpacked from one upload")
FILES = Limit("EVALSITE_MAX_FILES", 200_000, "{} files in one upload")
REPORT_BYTES = Limit("EVALSITE_MAX_REPORT_BYTES", 20 * MIB, "{} for one report or SKILL.md")
RESULT_BYTES = Limit("EVALSITE_MAX_RESULT_BYTES", GIB, "{} for one transcript or result file of another tool")
NESTING = Limit("EVALSITE_MAX_NESTING", 100, "{} levels of nesting", "Flatten it")
YAML_VALUES = Limit("EVALSITE_MAX_YAML_VALUES", 10_000, "{} YAML values, with aliases expanded", "Shorten it")
ARCHIVE_DEPTH = Limit("EVALSITE_MAX_ARCHIVE_DEPTH", 2, "{} levels of archives inside archives", "Unpack it first")
DATABASE_SECONDS = Limit("EVALSITE_MAX_DATABASE_SECONDS", 10, "{} seconds for reading one state.db", "Try again")
API_REQUESTS = Limit("EVALSITE_MAX_API_REQUESTS", 1200, "{} requests a minute with one token", "Slow down")

ALL = (
    UPLOAD_BYTES,
    UNPACKED_BYTES,
    FILES,
    REPORT_BYTES,
    RESULT_BYTES,
    NESTING,
    YAML_VALUES,
    ARCHIVE_DEPTH,
    DATABASE_SECONDS,
    API_REQUESTS,
)
