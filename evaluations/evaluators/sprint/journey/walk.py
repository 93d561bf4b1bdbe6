"""Carries out lines of steps in order, each from where the last ended."""

from dataclasses import replace

from playwright.async_api import Error

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser import actions, expectations
from evaluations.evaluators.sprint.browser.proxy import origin_of
from evaluations.evaluators.sprint.browser.tab import Tab, cause, patiently
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Failed, Step, Unproven
from evaluations.evaluators.sprint.journey import forms
from evaluations.evaluators.sprint.journey.forms import Form
from evaluations.evaluators.sprint.journey.moves import LOADS, Entry, Move
from evaluations.evaluators.sprint.journey.writes import Writes
from evaluations.evaluators.sprint.masking import substitute


class Journey:
    def __init__(self, tab: Tab, variables: dict[str, str]) -> None:
        self.tab, self.ledger, self.variables = tab, tab.scene.ledger, variables
        self.routes: list[str] = []  # Pages that can be loaded again.
        self.forms: list[Form] = []
        self.writes = Writes(tab, self.routes)
        self.hostile = False  # Edge cases cost resilience, and their writes are not checked.
        self.signed_out = False
        self.number = 0
        self._move: Move | None = None
        self._start = ""
        self._lead: list[Step] = []
        self._entries: list[Entry] = []
        self._typed: list[str] = []  # Since the contract last loaded a page.
        self._written: list[str] = []  # What its writes had typed.
        self._shown = ""
        self._shot: tuple[View | None, str] = (None, "")

    async def follow(self, line: str, steps: list[Step], remark: str = "") -> bool:
        for index, step in enumerate(steps):
            try:
                await self._take(self._filled(step), steps[index + 1 :])
            except (Failed, Error) as error:
                await self._fail(line, step, error)
                for skipped in steps[index + 1 :]:
                    self.ledger.step(skipped.text, "skipped")
                return False
            if step.expects and not self.hostile:
                self.ledger.counts["expectations_met"] += 1
            self.ledger.step(step.text, "passed", remark, await self._picture(step))
        return True

    def _filled(self, step: Step) -> Step:
        target, value, scope = (substitute(text, self.variables) for text in (step.target, step.value, step.scope))
        return actions.resolved(replace(step, target=target, value=value, scope=scope))

    async def _take(self, step: Step, rest: list[Step]) -> None:
        if step.kind != "goto" and self.tab.page.url == "about:blank":
            await self._act(Step("goto", "Open the app"), [])
        if step.expects:
            self.ledger.trail.append(step.text)
            await self._expect(step)
        elif step.kind == "autofill":
            for entry in await forms.autofill(self.tab):
                await self._act(entry, [step])
        elif not (step.kind in ("accept", "dismiss") and self.tab.dialogs):  # The browser's own is answered already.
            await self._act(step, rest)

    async def _act(self, step: Step, rest: list[Step]) -> None:
        tab, watch = self.tab, self.tab.watch
        if step.kind in LOADS:
            await self._leave_field()
        last = self._move
        await self.close(upcoming=step)
        self.ledger.trail.append(step.text)
        before = await tab.view()
        self.writes.baselines.setdefault(before.url, before)
        tab.dialogs.clear()
        tab.accepts = next((later.kind for later in rest if not later.expects), "") != "dismiss"
        move = Move(step, before, (watch.requests, watch.writes, watch.refusals), self.number, self._start)
        move.confirms = last if last and last.deletes and not last.is_write else None
        move.control = await actions.act(tab, step)
        about = "\n".join([step.target, move.subject, move.control.name])
        move.on_record = any(count(about, value) for value in self._written)
        if step.kind in ENTRIES:
            self._entries = [
                *(e for e in self._entries if (e.step.target, e.step.scope) != (step.target, step.scope)),
                Entry(step, move.control),
            ]
            self._typed.append(step.value)
        elif step.kind in LOADS:
            self._entries, self._typed = [], []
        move.lead, move.entries, move.after = tuple(self._lead), tuple(self._entries), await tab.view()
        self._move, self._shown = move, f"{self._shown[-500_000:]}\n{move.after.text}"
        if step.kind == "goto" and tab.status >= 400 and not any(later.expects for later in rest):
            raise Failed(f"The page answered {tab.status}.")

    async def _leave_field(self) -> None:
        if self._move and self._move.step.kind == "fill":
            await actions.leave_field(self.tab)

    async def _expect(self, step: Step) -> None:
        tab, move = self.tab, self._move
        if step.negated and step.bare and not step.role and not count(self._shown, step.target):
            raise Unproven(f"“{step.target}” was never on a page. Put the exact words in quotes.")
        # A toast may have come and gone while the screenshot was taken.
        glimpsed = (
            move
            and step.kind == "see"
            and not (step.negated or step.role or step.scope)
            and count(move.after.text, step.target)
        )
        if not glimpsed:
            before = move.before if move else View()
            if await expectations.unmet(tab, step, before, self._typed):
                await self._leave_field()
            # A control that saves itself has nowhere else to show its value. The fresh load decides.
            inline = move and not move.verb and tab.watch.writes > move.counters[1]
            await expectations.expect(tab, step, before, () if inline else self._typed, tab.timeout)
        if move:
            move.met.append(step)
            if not glimpsed:
                move.after = await tab.view()
            if not self._typed:
                self.writes.witnessed(step)

    async def close(self, upcoming: Step | None = None) -> None:
        """Judges the last action, now that all that was expected of it is known."""
        move, self._move = self._move, None
        if move is None:
            return
        tab, watch = self.tab, self.tab.watch
        await self._await_effect(move)
        counters = (watch.requests, watch.writes, watch.refusals)
        move.requests, move.writes, move.refusals = (
            now - then for now, then in zip(counters, move.counters, strict=True)
        )
        if (
            move.step.kind in ENTRIES
            and move.control.button
            and upcoming
            and upcoming.kind not in LOADS
            and not move.met
        ):
            move.writes = 0  # A form that checks each field as it is filled has saved nothing yet.
        watch.charge(self._shot[1], self.hostile, move.is_refused)
        self._advance(move)
        if self.hostile or move.failed:
            return
        if move.is_write:
            self._written += [value for value in move.typed if len(value) > 2]
            await self.writes.check(move)
            watch.charge()
        elif move.did_nothing and not (tab.dialogs or move.is_refused):
            note = "It changed nothing on the page and sent no request; what was expected was there before."
            self.ledger.step(move.step.text, "failed", note, self._shot[1])
            self.ledger.fail(
                "functional", move.step.text, f"{move.step.text}: {note}", f"Make this work: {move.step.text}."
            )
            self.writes.failed.add(move.criterion)

    async def _await_effect(self, move: Move) -> None:
        """A page may act after a delay, with nothing under way meanwhile."""
        tab = self.tab
        pressed = move.step.kind in ("click", "submit", "press") and move.before == move.after and not tab.dialogs
        unsent = tab.watch.requests == move.counters[0] and (move.is_write or (move.step.kind == "fill" and move.met))
        if move.failed or not (pressed or unsent):
            return
        async for _ in patiently(min(tab.timeout, 1)):
            if tab.watch.requests > move.counters[0] or (pressed and await tab.view() != move.after):
                await tab.settle()
                move.after = await tab.view()
                return

    def _advance(self, move: Move) -> None:
        tab, url = self.tab, move.after.url
        if move.entries and move.submits:
            self._entries = [] if move.writes or not move.is_refused else self._entries
            self._remember(move)
        if words.SIGNING_OUT.search(f"{move.verb} {move.step.target}"):
            self.signed_out = True
        elif move.is_guarded and move.submits and not move.is_refused:
            self.signed_out = False
        if move.step.kind in LOADS or (url != move.before.url and not tab.posted):
            self._start, self._lead, self._entries = url, [], []
        elif not move.entries and not move.writes and not move.deletes:
            self._lead.append(move.step)
        elif move.submits and not move.is_refused:
            self._lead = []
        ours = origin_of(url) == origin_of(tab.scene.url) and not words.SIGNING_OUT.search(url)
        if ours and not tab.posted and tab.status < 400 and url not in self.routes and not self.hostile:
            self.routes.append(url)

    def _remember(self, move: Move) -> None:
        if self.hostile or move.deletes:
            return
        overwrites = not move.verb or any(entry.control.value for entry in move.entries if entry.is_typed)
        form = Form(move, overwrites and not (move.is_search or move.is_refused))
        same = [known for known in self.forms if known.identity == form.identity]
        if not (same and move.is_refused):
            self.forms = [*(known for known in self.forms if known not in same), form]

    async def _picture(self, step: Step) -> str:
        view = await self.tab.view()
        if not (step.expects and view == self._shot[0]):
            self._shot = view, await self.tab.shoot(step.text)
        return self._shot[1]

    async def _fail(self, line: str, step: Step, error: Exception) -> None:
        note, unproven, shot = cause(error), isinstance(error, Unproven), await self._picture(step)
        evidence = f"{step.text}, at {expectations.route(self.tab.page.url)}: {note}"
        if self.ledger.trail[-1:] != [step.text]:
            self.ledger.trail.append(step.text)
        if move := self._move:
            move.failed = True
            if move.step.kind in ("click", "submit") and self.tab.watch.requests == move.counters[0]:
                evidence += f" No request followed {move.step.text}."
        evidence += "".join(f" {fault.text}." for fault in self.tab.watch.faults[:3])
        self.ledger.step(step.text, "unproven" if unproven else "failed", note, shot)
        description = f"{self.ledger.phase} {'is unproven' if unproven else 'fails'} at {step.text}: {note}"
        criterion = "resilience" if self.hostile else "functional"
        self.ledger.fail(criterion, line, description, f"Make this hold: {line}", evidence, shot)
