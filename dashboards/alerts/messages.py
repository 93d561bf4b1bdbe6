"""What a delivery says, as a webhook's JSON or as mail. Text from reports stays text in both."""

from dataclasses import dataclass
from html import escape
from typing import Any

from dashboards.models import Alert
from evaluations.models import Project
from evaluations.text.printing import printable, timestamp

_LISTED = 20


@dataclass(frozen=True)
class Message:
    project: Project
    alerts: list[Alert]
    base_url: str

    def payload(self) -> dict[str, Any]:
        """Slack shows `text`. Programs read the rest."""
        lines = [escape(text, quote=False) + (f" <{url}|Open>" if url else "") for text, url in self._lines()]
        head = escape(_plain(self.project.name), quote=False)
        return {
            "text": f"{head}: {lines[0]}" if len(lines) == 1 else "\n".join([f"{head}: {self._summary()}", *lines]),
            "unfurl_links": False,
            "type": "test" if not self.alerts else self.alerts[0].kind if len(self.alerts) == 1 else "digest",
            "project": self.project.slug,
            "alerts": [
                {"type": a.kind, "text": a.text, "url": self._url(a.path), "created_at": timestamp(a.created_at)}
                | a.facts
                for a in self.alerts
            ],
        }

    def subject(self) -> str:
        return _plain(f"[{self.project.name}] {self._summary()}")[:150]

    def body(self) -> str:
        return "\n\n".join(f"{text}\n{url}".strip() for text, url in self._lines()) + "\n"

    def _summary(self) -> str:
        return f"{len(self.alerts):,} alerts" if len(self.alerts) > 1 else self._lines()[0][0]

    def _lines(self) -> list[tuple[str, str]]:
        overview = self._url(self.project.get_absolute_url())
        lines = [(_plain(alert.text), self._url(alert.path)) for alert in self.alerts[:_LISTED]]
        more = [(f"And {len(self.alerts) - _LISTED:,} more.", overview)] if len(self.alerts) > _LISTED else []
        return lines + more or [("This is a test of Evalsite's alerts.", overview)]

    def _url(self, path: str) -> str:
        return self.base_url and self.base_url + path


def _plain(text: str) -> str:
    return printable(" ".join(text.split()))
