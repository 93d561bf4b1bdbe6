"""Records the steps, failures and screenshots of an examination. Secrets are masked in every text as it comes in."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from evaluations.core.report import fingerprint
from evaluations.core.storable import storable
from evaluations.evaluators.sprint.masking import Mask
from evaluations.text.phrasing import shortened
from evaluations.text.slugs import slug


@dataclass(frozen=True)
class Failure:
    criterion: str
    description: str
    evidence: str
    screenshot: str
    reproduction: str
    fix: str
    key: str


class Ledger:
    def __init__(self, story: str, mask: Mask, on_step: Callable[[str], None]) -> None:
        self.story, self.mask, self._on_step = story, mask, on_step
        self.role = ""
        self.phase = ""
        self.steps: list[dict[str, str]] = []
        self.failures: dict[str, Failure] = {}
        self.notes: list[str] = []
        self.screenshots: dict[str, bytes] = {}
        self.counts: Counter[str] = Counter()
        self.trail: list[str] = []  # The steps that lead to the present page.

    def clean(self, text: str, width: int = 500) -> str:
        return shortened(" ".join(storable(self.mask(text)).split()), width)

    def keep(self, name: str, image: bytes) -> str:
        """Store a screenshot and return its path. An image that is stored already keeps its first path."""
        for path, stored in self.screenshots.items():
            if stored == image:
                return path
        words = re.sub(r"[^a-z0-9]+", "-", slug(self.mask(name)))[:40].strip("-")
        path = f"screenshots/{len(self.screenshots) + 1:02}-{words or 'page'}.png"
        self.screenshots[path] = image
        return path

    def step(self, text: str, outcome: str, note: str = "", screenshot: str = "") -> None:
        row = {"phase": self.phase, "role": self.role, "step": self.clean(text), "outcome": outcome}
        self.steps.append({**row, "note": self.clean(note), "screenshot": screenshot})
        phase = f"{self.phase} ({self.role})" if self.role else self.phase
        self._on_step(f"{phase}: {row['step']} … {outcome}")

    def fail(self, criterion: str, about: str, description: str, fix: str, evidence: str = "", shot: str = "") -> None:
        """Record a failure, once for each `about`: a name for the fault without what varies between runs."""
        key = f"sprint:{criterion}:{fingerprint([self.story, self.mask(about)])[:12]}"
        description = f"As {self.role}: {description}" if self.role else description
        failure = Failure(
            criterion=criterion,
            description=self.clean(description, 300),
            evidence=self.clean(evidence or description),
            screenshot=shot or next(reversed(self.screenshots), ""),
            reproduction=self.clean(" → ".join(self.trail[-12:]) or about, 1000),
            fix=self.clean(fix, 300),
            key=key,
        )
        self.failures.setdefault(key, failure)

    def note(self, text: str) -> None:
        if (text := self.clean(text)) not in self.notes:
            self.notes.append(text)
