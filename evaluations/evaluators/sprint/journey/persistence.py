"""Loads pages afresh after a write, to see whether the change is still there."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import filterfalse

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser.expectations import route, unmet
from evaluations.evaluators.sprint.browser.locators import describe, look
from evaluations.evaluators.sprint.browser.tab import Tab, patiently
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.journey.moves import Move


class Found(Enum):
    KEPT = auto()
    LIKELY = auto()  # It is there, on a page that was not seen before the write.
    OLD = auto()  # It is there, but no more than it was before.
    LOST = auto()
    MISSING = auto()  # It showed right after the write and does not now, but another page may have it.
    UNSEEN = auto()  # No page shows it, nor showed it right after the write.


ELSEWHERE = (Found.MISSING, Found.UNSEEN)
_BAD = (Found.LOST, *ELSEWHERE)


@dataclass(frozen=True)
class Result:
    found: Found
    note: str
    shot: str = ""


async def check(tab: Tab, move: Move, pages: list[str], baselines: dict[str, View]) -> Result:
    """`pages` are where the change may show, likeliest first."""
    results: list[Result] = []
    async with tab.twin() as fresh:
        for url in pages:
            if not await load(fresh, url):
                if move.deletes and fresh.status in (404, 410) and url == move.before.url:
                    return Result(Found.KEPT, f"{route(url)} is gone.", await fresh.shoot("fresh load"))
                continue
            found, note = await _judge(fresh, move, baselines.get(url))
            if found in _BAD and not results:
                found, note = await _judge_later(fresh, move, url, baselines.get(url))
            results.append(Result(found, f"On a fresh load of {route(url)}, {note}.", await fresh.shoot("fresh load")))
            if found not in ELSEWHERE:
                return results[-1]
    return min(results, key=lambda r: r.found.value, default=Result(Found.UNSEEN, "No page could be loaded afresh."))


async def _judge_later(fresh: Tab, move: Move, url: str, baseline: View | None) -> tuple[Found, str]:
    """The page may draw its data late, or the server may store it late."""
    async for _ in patiently(min(fresh.timeout / 4, 2)):
        if (judged := await _judge(fresh, move, baseline))[0] not in _BAD:
            return judged
    await load(fresh, url)
    return await _judge(fresh, move, baseline)


async def load(tab: Tab, url: str) -> bool:
    """For a page that the contract did not ask for now, so it is no fault if it has gone."""
    watch, known = tab.watch, len(tab.watch.faults)
    await tab.goto(url)
    watch.faults[known:] = [fault for fault in watch.faults[known:] if not fault.is_refusal]
    return not 400 <= tab.status < 500


async def _judge(fresh: Tab, move: Move, baseline: View | None) -> tuple[Found, str]:
    view = await fresh.view()
    same_page = view.url == move.after.url
    gone = [step for step in move.met if step.negated and count(move.before.lasting, step.target)]
    for step in gone if same_page and (move.deletes or not move.typed) else ():
        if await unmet(fresh, step, view):
            return Found.LOST, f"“{step.target}” is back"
    fields = await _fields(fresh, move) if view.url == move.before.url else None
    if fields and fields[0] is Found.LOST:
        return fields
    if move.typed and not move.deletes:
        return _values(move, view, baseline)
    if fields:
        return fields
    if gone and same_page:
        return Found.KEPT, f"“{gone[0].target}” is still gone"
    return _effects(move, view, baseline)


def _values(move: Move, view: View, baseline: View | None) -> tuple[Found, str]:
    shown = [value for value in move.typed if count(move.after.lasting, value) > count(move.before.lasting, value)]
    there = [value for value in move.typed if view.holds(value)]
    new = [value for value in there if baseline is None or view.holds(value) > baseline.holds(value)]
    missing = [value for value in shown if value not in there]
    # A confirmation page may repeat more than the list that follows it shows.
    if missing and (view.url == move.after.url or not there):
        return Found.LOST if there else Found.MISSING, f"“{missing[0]}” is gone"
    # A short value such as "2" turns up by chance, so a longer one must speak for it.
    telling = [value for value in move.typed if len(value) > 3] or move.typed
    if proof := [value for value in new if value in telling]:
        return Found.LIKELY if baseline is None else Found.KEPT, f"“{proof[0]}” is there"
    if proof := [value for value in there if value in telling]:
        return Found.OLD, f"“{proof[0]}” is there, but no more than before the write"
    return Found.UNSEEN, f"“{telling[0]}” is not there"


async def _fields(fresh: Tab, move: Move) -> tuple[Found, str] | None:
    """What the fields themselves hold. A form that adds records starts blank again, which says nothing."""
    kept, reverted = [], []
    for entry in move.entries:
        if entry.step.target and (element := await look(fresh, entry.step)):
            now, old, wanted = (
                v.strip().casefold() for v in ((await describe(element)).value, entry.control.value, entry.value)
            )
            if now == wanted != old:
                kept.append(entry)
            elif now == old != wanted:
                reverted.append(entry)
    if reverted and (any(entry.is_typed for entry in kept) or (not move.verb and not move.typed and not kept)):
        return Found.LOST, f"“{reverted[0].step.target}” has its old value again"
    return (Found.KEPT, f"“{kept[0].step.target}” has its new value") if kept else None


def _effects(move: Move, view: View, baseline: View | None) -> tuple[Found, str]:
    """For a write with nothing typed, such as a delete or a vote."""
    subject = move.subject
    if move.deletes and subject and baseline and baseline.holds(subject):
        fewer = view.holds(subject) < baseline.holds(subject)
        return (Found.KEPT, f"“{subject}” is still gone") if fewer else (Found.LOST, f"“{subject}” is back")
    if view.url != move.after.url and move.after.url == move.before.url:
        return Found.UNSEEN, "nothing shows the change"
    for step in move.met:
        fresh_news = step.kind == "see" and count(move.after.lasting, step.target) > count(
            move.before.lasting, step.target
        )
        if fresh_news and not words.SUCCESS.search(step.target) and view.url == move.after.url:
            if count(view.lasting, step.target) > (count(baseline.lasting, step.target) if baseline else 0):
                return Found.KEPT, f"“{step.target}” is there"
            if view.url == move.before.url:
                return Found.LOST, f"“{step.target}” is gone"
    if baseline is None:
        return Found.UNSEEN, "nothing shows the change"
    old, then, now = (
        Counter([*filterfalse(words.SUCCESS.search, v.lines), v.values]) for v in (baseline, move.after, view)
    )
    if (then - old) & (now - old) or (old - then) & (old - now):
        return Found.KEPT, "the page is still changed"
    return Found.UNSEEN, "the page is as it was before the write"
