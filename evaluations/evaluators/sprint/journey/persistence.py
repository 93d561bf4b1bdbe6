"""Loads pages afresh after a write, to see whether the change is still there."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import filterfalse

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser.expectations import route, unmet
from evaluations.evaluators.sprint.browser.locators import describe, look
from evaluations.evaluators.sprint.browser.tab import Tab, poll
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.journey.action_record import ActionRecord


class Found(Enum):
    """What a fresh load shows of a write."""

    KEPT = auto()
    LIKELY = auto()  # It is there, on a page that was not seen before the write.
    OLD = auto()  # It is there, but no more than it was before.
    LOST = auto()
    MISSING = auto()  # It showed right after the write and does not now, but another page may have it.
    UNSEEN = auto()  # No page shows it, nor showed it right after the write.


ELSEWHERE = (Found.MISSING, Found.UNSEEN)
_NOT_THERE = (Found.LOST, *ELSEWHERE)


@dataclass(frozen=True)
class Result:
    found: Found
    note: str
    shot: str = ""


async def check(tab: Tab, move: ActionRecord, pages: list[str], baselines: dict[str, View]) -> Result:
    """Load each of `pages`, likeliest first, until one shows whether an action's write has lasted."""
    results: list[Result] = []
    async with tab.fresh_tab() as fresh:
        for url in pages:
            if not await load(fresh, url):
                if move.deletes and fresh.status in (404, 410) and url == move.before.url:
                    return Result(Found.KEPT, f"{route(url)} is gone.", await fresh.screenshot("fresh load"))
                continue
            outcome, note = await _judge(fresh, move, baselines.get(url))
            if outcome in _NOT_THERE and not results:
                outcome, note = await _judge_later(fresh, move, url, baselines.get(url))
            results.append(
                Result(outcome, f"On a fresh load of {route(url)}, {note}.", await fresh.screenshot("fresh load"))
            )
            if outcome not in ELSEWHERE:
                return results[-1]
    nothing_loaded = Result(Found.UNSEEN, "No page could be loaded afresh.")
    return min(results, key=lambda result: result.found.value, default=nothing_loaded)


async def _judge_later(fresh: Tab, action: ActionRecord, url: str, baseline: View | None) -> tuple[Found, str]:
    """Judge a page again after a wait, since it may draw its data late, or the server may store it late."""
    async for _ in poll(min(fresh.timeout / 4, 2)):
        outcome, note = await _judge(fresh, action, baseline)
        if outcome not in _NOT_THERE:
            return outcome, note
    await load(fresh, url)
    return await _judge(fresh, action, baseline)


async def load(tab: Tab, url: str) -> bool:
    """Load a page that the contract did not ask for now. Return False on a 4xx, which is no fault here."""
    watch, fault_count = tab.watch, len(tab.watch.faults)
    await tab.goto(url)
    watch.faults[fault_count:] = [fault for fault in watch.faults[fault_count:] if not fault.is_refusal]
    return not 400 <= tab.status < 500


async def _judge(fresh: Tab, action: ActionRecord, baseline: View | None) -> tuple[Found, str]:
    view = await fresh.view()
    same_page = view.url == action.after.url
    removals = [step for step in action.met if step.negated and count(action.before.lasting, step.target)]
    if same_page and (action.deletes or not action.typed):
        for step in removals:
            if await unmet(fresh, step, view):
                return Found.LOST, f"“{step.target}” is back"
    by_fields = await _judge_fields(fresh, action) if view.url == action.before.url else None
    if by_fields and by_fields[0] is Found.LOST:
        return by_fields
    if action.typed and not action.deletes:
        return _judge_typed_values(action, view, baseline)
    if by_fields:
        return by_fields
    if removals and same_page:
        return Found.KEPT, f"“{removals[0].target}” is still gone"
    return _judge_effects(action, view, baseline)


def _judge_typed_values(action: ActionRecord, view: View, baseline: View | None) -> tuple[Found, str]:
    shown = [value for value in action.typed if _appeared(action, value)]
    present = [value for value in action.typed if view.count_value(value)]
    new = [value for value in present if baseline is None or view.count_value(value) > baseline.count_value(value)]
    missing = [value for value in shown if value not in present]
    # A confirmation page may repeat more than the list that follows it shows.
    if missing and (view.url == action.after.url or not present):
        return Found.LOST if present else Found.MISSING, f"“{missing[0]}” is gone"
    # A short value such as "2" turns up by chance, so a longer one must speak for it.
    distinctive = [value for value in action.typed if len(value) > 3] or action.typed
    if proof := [value for value in new if value in distinctive]:
        return Found.LIKELY if baseline is None else Found.KEPT, f"“{proof[0]}” is there"
    if proof := [value for value in present if value in distinctive]:
        return Found.OLD, f"“{proof[0]}” is there, but no more than before the write"
    return Found.UNSEEN, f"“{distinctive[0]}” is not there"


def _appeared(action: ActionRecord, text: str) -> bool:
    return count(action.after.lasting, text) > count(action.before.lasting, text)


async def _judge_fields(fresh: Tab, action: ActionRecord) -> tuple[Found, str] | None:
    """Judge a write by what its fields hold. A form that adds records starts blank again, which says nothing."""
    kept, reverted = [], []
    for entry in action.entries:
        if entry.step.target and (element := await look(fresh, entry.step)):
            now = (await describe(element)).value.strip().casefold()
            old, wanted = entry.control.value.strip().casefold(), entry.value.strip().casefold()
            if now == wanted != old:
                kept.append(entry)
            elif now == old != wanted:
                reverted.append(entry)
    if reverted and (any(entry.is_typed for entry in kept) or (not action.verb and not action.typed and not kept)):
        return Found.LOST, f"“{reverted[0].step.target}” has its old value again"
    return (Found.KEPT, f"“{kept[0].step.target}” has its new value") if kept else None


def _judge_effects(action: ActionRecord, view: View, baseline: View | None) -> tuple[Found, str]:
    """Judge a write with nothing typed, such as a delete or a vote."""
    subject = action.subject
    if action.deletes and subject and baseline and baseline.count_value(subject):
        fewer = view.count_value(subject) < baseline.count_value(subject)
        return (Found.KEPT, f"“{subject}” is still gone") if fewer else (Found.LOST, f"“{subject}” is back")
    if view.url != action.after.url and action.after.url == action.before.url:
        return Found.UNSEEN, "nothing shows the change"
    for step in action.met:
        appeared = step.kind == "see" and _appeared(action, step.target)
        if appeared and not words.SUCCESS.search(step.target) and view.url == action.after.url:
            if count(view.lasting, step.target) > (count(baseline.lasting, step.target) if baseline else 0):
                return Found.KEPT, f"“{step.target}” is there"
            if view.url == action.before.url:
                return Found.LOST, f"“{step.target}” is gone"
    if baseline is None:
        return Found.UNSEEN, "nothing shows the change"
    old, then, now = _content(baseline), _content(action.after), _content(view)
    if (then - old) & (now - old) or (old - then) & (old - now):
        return Found.KEPT, "the page is still changed"
    return Found.UNSEEN, "the page is as it was before the write"


def _content(view: View) -> Counter[str]:
    """Count a page's lines and field values, leaving out messages of success."""
    return Counter([*filterfalse(words.SUCCESS.search, view.lines), view.values])
