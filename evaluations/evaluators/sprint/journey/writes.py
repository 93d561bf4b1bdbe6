"""Tracks a journey's writes, until each is confirmed or has failed."""

import asyncio
from contextlib import suppress
from functools import partial

from playwright.async_api import Error

from evaluations.evaluators.sprint.browser.expectations import complains
from evaluations.evaluators.sprint.browser.tab import Tab
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.contract.steps import Failed, Step, Unproven
from evaluations.evaluators.sprint.journey import app_database, forms, persistence
from evaluations.evaluators.sprint.journey.action_record import ActionRecord
from evaluations.evaluators.sprint.journey.forms import Form
from evaluations.evaluators.sprint.journey.persistence import ELSEWHERE, Found, Result

_MAX_PAGES = 5
_ADVICE = "Add a criterion that shows the saved data, or a store query."


class Writes:
    def __init__(self, tab: Tab, routes: list[str]) -> None:
        self.tab, self.ledger, self.routes = tab, tab.scene.ledger, routes
        self.baselines: dict[str, View] = {}  # Pages as they were since the last write.
        self.failed: set[int] = set()  # The numbers of criteria whose writes failed.
        self._undecided: list[tuple[ActionRecord, Result]] = []

    def pages(self, action: ActionRecord) -> list[str]:
        """Return the pages that may show an action's write, likeliest first."""
        likeliest = [url for url in (action.after.url, action.before.url) if url in self.routes]
        return list(dict.fromkeys([*likeliest, *reversed(self.routes), self.tab.scene.url]))[:_MAX_PAGES]

    def pages_from_here(self, action: ActionRecord) -> list[str]:
        """Return `pages`, led by the current one if it can be loaded again."""
        current = [] if self.tab.posted else [self.tab.page.url]
        return list(dict.fromkeys(current + self.pages(action)))

    async def check(self, action: ActionRecord) -> None:
        result = await persistence.check(self.tab, action, self.pages(action), self.baselines)
        action.baselines, self.baselines = self.baselines, {}
        action.routes = len(self.routes)
        if result.found in (Found.KEPT, Found.LOST):
            self._record(action, result)
        else:
            self._undecided.append((action, result))

    def credit_expectation(self, step: Step) -> None:
        """Credit undecided writes with an expectation that held on a page that the contract loaded after them."""
        for action, result in list(self._undecided):
            wanted = step.value if step.kind == "value" else step.target
            shows = not step.negated and any(count(wanted, value) for value in action.typed)
            if result.found in ELSEWHERE and (shows or (action.deletes and step.negated)):
                self._undecided.remove((action, result))
                self._undecided.append((action, Result(Found.LIKELY, f"A later step holds: {step.text}.", result.shot)))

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
            for action, result in list(self._undecided):
                has_typed_value = any(count(f"{query} {rows}", value) for value in action.typed)
                if result.found in ELSEWHERE and (has_typed_value or not action.typed):
                    self._undecided.remove((action, result))
                    self._record(action, Result(Found.KEPT, "No page shows it, but the store does."))

    async def conclude(self) -> None:
        for action, result in self._undecided:
            if result.found in ELSEWHERE and (later_pages := self.routes[action.routes :][:_MAX_PAGES]):
                later_result = await persistence.check(self.tab, action, later_pages, action.baselines)
                result = result if later_result.found in ELSEWHERE else later_result
            if result.found in (Found.LIKELY, Found.OLD) and not action.sends_credentials:
                result = await self._write_again(action) or result
            was_never_shown = result.found is Found.UNSEEN or (
                result.found is Found.MISSING and not action.expects_typed_text
            )
            if action.only_sends and was_never_shown:
                self.ledger.phase = "Persistence"
                note = f"“{action.verb}” sends something that no page shows, so its delivery was not checked."
                self.ledger.step(f"Load afresh after: {action.step.text}", "skipped", note)
                self.ledger.note(note)
            else:
                self._record(action, result)
        self._undecided.clear()

    async def _write_again(self, action: ActionRecord) -> Result | None:
        """Repeat a write with a new value, since one that may have been there already proves nothing."""
        mark, tab, form = forms.token(), self.tab, Form(action)
        if not any(mark in forms.harmless(entry, mark).lower() for entry in action.entries if entry.is_typed):
            return None
        result = None
        with suppress(Failed, Error):
            await form.open(tab)
            await form.fill(tab, partial(forms.harmless, mark=mark))
            before, refusals = await tab.view(), tab.watch.refusals
            await form.submit(tab)
            if tab.watch.refusals == refusals and not complains(before, await tab.view()):
                result = Result(Found.LOST, "The value was there before, and a new one is gone on a fresh load.")
                for url in self.pages_from_here(action):
                    if await persistence.load(tab, url) and (view := await tab.view()).count_value(mark):
                        note = "A second write, of a value that no page had, is there on a fresh load."
                        result = Result(Found.KEPT, note, await tab.screenshot("second write"))
                        if count(view.values, mark) or action.replaces_text:
                            await form.send(tab, lambda entry: entry.value)
                        break
        tab.watch.record_faults(refusing=True)
        return result

    def _record(self, action: ActionRecord, result: Result) -> None:
        ledger, phase, text = self.ledger, self.ledger.phase, f"Load afresh after: {action.step.text}"
        ledger.phase = "Persistence"
        if result.found in (Found.KEPT, Found.LIKELY):
            ledger.counts["writes_confirmed"] += 1
            ledger.step(text, "passed", result.note, result.shot)
            if not action.requests:
                ledger.note(f"{action.step.text} sent no request, so its change may be kept only in the browser.")
        else:
            lost = result.found in (Found.LOST, Found.MISSING)
            ledger.step(text, "failed" if lost else "unproven", result.note, result.shot)
            self.failed.add(action.criterion)
            verdict = "did not last" if lost else "is unproven"
            description = f"The write of criterion {action.criterion} {verdict}. {result.note}"
            fix = f"Make this store its change: {action.step.text}." + ("" if lost else f" If it does: {_ADVICE}")
            noun = "request" if action.writes == 1 else "requests"
            evidence = f"{result.note} The action sent {action.writes} writing {noun}."
            ledger.fail("functional", f"persistence {action.step.text}", description, fix, evidence, result.shot)
        ledger.phase = phase
