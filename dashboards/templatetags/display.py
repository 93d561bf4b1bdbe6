"""How values are shown. These are built in, so templates need no {% load %}."""

import json
import re
import secrets
from datetime import datetime
from typing import Any

import nh3
from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from dashboards import times
from dashboards.analysis.measures import naming
from dashboards.models import Topic
from dashboards.queries.rows.batches import COSTS
from evaluations.core import limits
from evaluations.core.report import judge_title
from evaluations.models import Project
from evaluations.rubrics import BUILT_IN, Rubric, RubricSet
from evaluations.rubrics.base import TENTH
from evaluations.text.markdown.parser import new_parser

register = template.Library()
register.filter("size", limits.human_size)
register.filter("judge", judge_title)

# HTML in a document is shown as text, and an image as its link, so nothing runs or loads.
_MARKDOWN = new_parser(also=("inline", "reference", "strikethrough"), without=("image",))
_LONGEST_RENDERED = 500_000
_OUTCOMES = {
    **dict.fromkeys(("pass", "passed", "yes", "delivered"), "great"),
    **dict.fromkeys(("unproven", "unmapped", "uncovered", "unverified"), "fair"),
    **dict.fromkeys(("fail", "failed", "no"), "poor"),
}


@register.simple_tag
def zone() -> str:
    return settings.TIME_ZONE


@register.simple_tag
def once() -> SafeString:
    """Return a field by which the server knows a form that is sent again."""
    return format_html('<input type="hidden" name="once" value="{}">', secrets.token_hex(16))


@register.filter
def when(moment: datetime | None) -> str:
    return times.shown(moment) if moment else "–"


@register.filter
def day(moment: datetime | None) -> str:
    return times.day_of(moment).isoformat() if moment else "–"


@register.filter
def score(value: Any, rubric: Rubric | None = None) -> str:
    places = 2 if rubric and rubric.scale.step < TENTH else 1
    return "–" if value is None or value == "" or value != value else f"{value:.{places}f}"


@register.filter
def signed(value: float | None, places: int = 1) -> str:
    if value is None:
        return "–"
    text = f"{abs(value):,.{places}f}"
    return text if not text.strip("0.") else ("+" if value > 0 else "−") + text


@register.filter
def delta(change: float | None) -> str:
    """Signed, with only the decimals that it needs."""
    return "–" if change is None else signed(change, 2).rstrip("0").rstrip(".") or "0"


@register.filter
def dollars(amount: float | None) -> str:
    return "–" if amount is None else f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


@register.filter
def amount(number: float, name: str) -> str:
    """Return a cost, a time or a count of tokens as people would say it."""
    if name == "cost_usd":
        return dollars(number)
    if name == "duration_seconds" and number < 0.1:
        return "under 0.1 s"
    if name == "duration_seconds":
        unit, size = next((pair for pair in (("h", 3600), ("min", 60)) if number >= 2 * pair[1]), ("s", 1))
        return f"{number / size:.3g} {unit}" if number < 1000 * size else f"{number / size:,.0f} {unit}"
    unit, size = next(
        (pair for pair in (("B", 10**9), ("M", 10**6), ("k", 1000)) if number >= pair[1] * 0.9995), ("", 1)
    )
    return f"{number / size:.3g}{unit} tokens"


@register.filter
def costs(metrics: dict[str, Any] | None) -> str:
    known = [name for name in COSTS if type((metrics or {}).get(name)) in (int, float)]
    return (
        " · ".join(amount(metrics[name], name).replace(" ", "\N{NO-BREAK SPACE}") for name in known)
        if metrics and known
        else "–"
    )


@register.filter
def pass_rate(overall: float | None) -> str:
    return percent(None if overall is None else overall / 10)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share * 100:.0f}%"


@register.filter
def value(item: Any) -> str:
    """Return a metric or a detail, whatever its type."""
    if item is None or item in ("", [], {}) or item != item:
        return "–"
    if isinstance(item, bool):
        return "yes" if item else "no"
    if isinstance(item, int | float):
        places = 4 if abs(item) < 0.1 else 2  # A small ratio must not read as 0.
        return f"{item:,.{places}f}".rstrip("0").rstrip(".")
    if isinstance(item, list):
        return ", ".join(map(value, item))
    return json.dumps(item, ensure_ascii=False) if isinstance(item, dict) else str(item)


@register.filter
def words(key: str) -> str:
    text = str(key).replace("_", " ")
    return text[:1].upper() + text[1:]


@register.filter
def band(name: str | None, rubric: Rubric | None = None) -> SafeString:
    """Return a band's name, in the colour that its rubric gives it."""
    tone = (rubric or BUILT_IN).tone(name)
    return format_html('<span class="band {}">{}</span>', tone, (name or "–").replace("_", " "))


@register.filter
def bar(score: float, rubric: Rubric) -> SafeString | str:
    """Return a bar that shows where a score lies on its rubric's scale, if that is known."""
    if not rubric.is_known:
        return ""
    width = round(rubric.scale.to_tenths(score) * 10)
    return format_html('<div class="bar"><span style="width: {}%"></span></div>', width)


@register.filter
def sparkline(points: list[tuple[Any, float]], measure: str) -> SafeString:
    """Return a bar for each run's value, drawn from zero. Its label gives the values."""
    values = [number for _, number in points]
    lowest, highest = min(0, *values), max(0, *values)
    if not naming.is_metric(measure, rubric := points[0][0].rules):
        highest = max(highest, rubric.scale.highest)
    rows = []
    for run, number in points:
        rows.append((round((number - lowest) / (highest - lowest or 1) * 100), run.name, value(number)))
    bars = format_html_join("", '<span style="height: {}%" title="{}: {}"></span>', rows)
    label = f"{measure}, oldest run first: {', '.join(map(value, values))}"
    return format_html('<span class="spark" role="img" aria-label="{}">{}</span>', label, bars)


@register.filter
def state(name: str) -> SafeString | str:
    """Return a status or a verdict, in the bands' colours."""
    tones: dict[str, tuple[str, ...]] = {
        "great": ("resolved", "shipped", "improved"),
        "good": ("accepted", "in_progress"),
        "fair": ("open",),
    }
    tones["poor"] = ("regressed", "worse")
    tone = next((tone for tone, names in tones.items() if name in names), "none")
    title = Topic.VERDICTS.get(name) or words(name)
    return format_html('<span class="band {}">{}</span>', tone, title) if name else ""


@register.filter
def audit_title(code: str, rubrics: RubricSet = BUILT_IN) -> str:
    return rubrics.audit_titles.get(code, code)


@register.filter
def prose(text: Any) -> SafeString:
    """Return a judge's words as text, with `code` set apart."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(value(text))))


@register.filter
def outcome(word: str) -> SafeString:
    """Return how a step or a check ended."""
    return format_html('<span class="band {}">{}</span>', _OUTCOMES.get(word.lower(), "none"), word)


@register.filter
def cell(item: Any, shots: dict[str, Any]) -> SafeString:
    """Return a table's cell on a run's page, where it may be an outcome or name a screenshot."""
    if isinstance(item, str) and (shot := shots.get(item)):
        return format_html('<a href="{}">Open</a>', reverse("original", args=[shot.project.slug, shot.pk]))
    return outcome(item) if isinstance(item, str) and item.lower() in _OUTCOMES else prose(item)


@register.filter
def named(cells: list[Any], columns: list[str]) -> list[tuple[str, Any]]:
    return list(zip(columns, cells, strict=True))


@register.filter
def markdown(text: str) -> SafeString:
    html = nh3.clean(_MARKDOWN.render(text[:_LONGEST_RENDERED]), url_relative="deny")
    # A document's headings sit under the page's own.
    html = re.sub(r"<(/?)h([1-6])>", lambda match: f"<{match[1]}h{min(int(match[2]) + 2, 6)}>", html)
    html = html.replace("<pre>", '<pre tabindex="0">').replace("<table>", '<table tabindex="0">')
    cut = '<p class="notice">The rest is too long to show. Download the original to read it.</p>'
    return mark_safe(html + cut if len(text) > _LONGEST_RENDERED else html)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.filter
def offers(options: list[tuple[str, str]], chosen: str) -> bool:
    return any(key == chosen for key, _ in options or ())


@register.filter
def has_any(rows: list[dict[str, Any]], key: str) -> bool:
    return any(row[key] for row in rows)


@register.filter
def judge_hint(judge: str) -> str:
    """Say where a judge's scores come from."""
    hints = {
        "reported": "The scores in the reports that were uploaded, with their arithmetic checked",
        "rules": "The scores that Evalsite's own checks give, with no model",
        "manual": "The scores that people gave here",
        "model": "The scores that this model gave when Evalsite asked it",
        "agent": "The scores that a connected coding agent gave",
    }
    return hints.get(judge.partition(":")[0], "")


@register.filter
def name_among(project: Project, projects: list[Project]) -> str:
    """Return a project's name, with its slug if an earlier release let another take the same one."""
    is_shared = sum(other.name.casefold() == project.name.casefold() for other in projects) > 1
    return f"{project.name} ({project.slug})" if is_shared else project.name
