"""Keeps account of a journey's writes, until each is confirmed or has failed."""

import asyncio
from contextlib import suppress
from functools import partial

from playwright.async_api import Error

from evaluations.evaluators.sprint.browser.expectations import complains
from evaluations.evaluators.sprint.browser.tab import Tab
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.contract.steps import Failed, Step, Unproven
from evaluations.evaluators.sprint.journey import app_database, forms, persistence
from evaluations.evaluators.sprint.journey.forms import Form
from evaluations.evaluators.sprint.journey.moves import Move
from evaluations.evaluators.sprint.journey.persistence import ELSEWHERE, Found, Result

_MOST_PAGES = 5
_SHOW_IT = "Add a criterion that shows the saved data, or a store query."


class Writes:
    def __init__(self, tab: Tab, routes: list[str]) -> None:
        self.tab, self.ledger, self.routes = tab, tab.scene.ledger, routes
        self.baselines: dict[str, View] = {}  # Pages as they were since the last write.
        self.failed: set[int] = set()  # Criteria.
        self._open: list[tuple[Move, Result]] = []

    def pages(self, move: Move) -> list[str]:
        likeliest = [url for url in (move.after.url, move.before.url) if url in self.routes]
        return list(dict.fromkeys([*likeliest, *reversed(self.routes), self.tab.scene.url]))[:_MOST_PAGES]

    async def check(self, move: Move) -> None:
        result = await persistence.check(self.tab, move, self.pages(move), self.baselines)
        move.baselines, self.baselines = self.baselines, {}
        move.routes = len(self.routes)
        if result.found in (Found.KEPT, Found.LOST):
            self._record(move, result)
        else:
            self._open.append((move, result))

    def witnessed(self, step: Step) -> None:
        """An expectation that held on a page that the contract itself loaded after the write."""
        for move, result in list(self._open):
            wanted = step.value if step.kind == "value" else step.target
            shows = not step.negated and any(count(wanted, value) for value in move.typed)
            if result.found in ELSEWHERE and (shows or (move.deletes and step.negated)):
                self._open.remove((move, result))
                self._open.append((move, Result(Found.LIKELY, f"A later step holds: {step.text}.", result.shot)))

    async def query_store(self) -> None:
        scene = self.tab.scene
        self.ledger.phase = "Persistence"
        for query in (*scene.contract.store_queries, *scene.options.store_queries):
            try:
                rows = await asyncio.to_thread(app_database.confirm, scene.options.store, query, scene.options.timeout)
            except Failed as error:
                unproven = isinstance(error, Unproven)
                self.ledger.step(query, "unproven" if unproven else "failed", str(error))
                fix = "Give a store and a query that can be read." if unproven else "Make the write reach the store."
                self.ledger.fail("functional", query, str(error), fix, query)
                continue
            self.ledger.step(query, "passed", f"Rows: {len(rows)}.")
            for move, result in list(self._open):
                named = any(count(f"{query} {rows}", value) for value in move.typed)
                if result.found in ELSEWHERE and (named or not move.typed):
                    self._open.remove((move, result))
                    self._record(move, Result(Found.KEPT, "No page shows it, but the store does."))

    async def conclude(self) -> None:
        for move, result in self._open:
            if result.found in ELSEWHERE and (later := self.routes[move.routes :][:_MOST_PAGES]):
                again = await persistence.check(self.tab, move, later, move.baselines)
                result = result if again.found in ELSEWHERE else again
            if result.found in (Found.LIKELY, Found.OLD) and not move.is_guarded:
                result = await self._write_again(move) or result
            if move.only_sends and (result.found is Found.UNSEEN or (result.found is Found.MISSING and not move.stays)):
                self.ledger.phase = "Persistence"
                note = f"“{move.verb}” sends something that no page shows, so its delivery was not checked."
                self.ledger.step(f"Load afresh after: {move.step.text}", "skipped", note)
                self.ledger.note(note)
            else:
                self._record(move, result)
        self._open.clear()

    async def _write_again(self, move: Move) -> Result | None:
        """A value that may have been there already proves nothing, so one that is new is written."""
        mark, tab, form = forms.token(), self.tab, Form(move)
        if not any(mark in forms.harmless(entry, mark).lower() for entry in move.entries if entry.is_typed):
            return None
        result = None
        with suppress(Failed, Error):
            await form.reach(tab)
            await form.fill(tab, partial(forms.harmless, mark=mark))
            before, refusals = await tab.view(), tab.watch.refusals
            await form.submit(tab)
            if tab.watch.refusals == refusals and not complains(before, await tab.view()):
                result = Result(Found.LOST, "The value was there before, and a new one is gone on a fresh load.")
                for url in dict.fromkeys([*([] if tab.posted else [tab.page.url]), *self.pages(move)]):
                    if await persistence.load(tab, url) and (view := await tab.view()).holds(mark):
                        note = "A second write, of a value that no page had, is there on a fresh load."
                        result = Result(Found.KEPT, note, await tab.shoot("second write"))
                        if count(view.values, mark) or any(
                            entry.control.value for entry in move.entries if entry.is_typed
                        ):
                            await form.send(tab, lambda entry: entry.value)
                        break
        tab.watch.charge(refusing=True)
        return result

    def _record(self, move: Move, result: Result) -> None:
        ledger, phase, text = self.ledger, self.ledger.phase, f"Load afresh after: {move.step.text}"
        ledger.phase = "Persistence"
        if result.found in (Found.KEPT, Found.LIKELY):
            ledger.counts["writes_confirmed"] += 1
            ledger.step(text, "passed", result.note, result.shot)
            if not move.requests:
                ledger.note(f"{move.step.text} sent no request, so its change may be kept only in the browser.")
        else:
            lost = result.found in (Found.LOST, Found.MISSING)
            ledger.step(text, "failed" if lost else "unproven", result.note, result.shot)
            self.failed.add(move.criterion)
            description = (
                f"The write of criterion {move.criterion} {'did not last' if lost else 'is unproven'}. {result.note}"
            )
            fix = f"Make this store its change: {move.step.text}." + ("" if lost else f" If it does: {_SHOW_IT}")
            evidence = f"{result.note} The action sent {move.writes} writing request{'s' * (move.writes != 1)}."
            ledger.fail("functional", f"persistence {move.step.text}", description, fix, evidence, result.shot)
        ledger.phase = phase
