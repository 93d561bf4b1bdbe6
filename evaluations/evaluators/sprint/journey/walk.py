"""Carries out lines of steps in order, each from where the last ended."""

from dataclasses import replace

from playwright.async_api import Error

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser import actions, expectations
from evaluations.evaluators.sprint.browser.proxy import origin_of
from evaluations.evaluators.sprint.browser.tab import Tab, cause, poll
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Failed, Step, Unproven
from evaluations.evaluators.sprint.journey import forms
from evaluations.evaluators.sprint.journey.action_record import LOADS, ActionRecord, Entry
from evaluations.evaluators.sprint.journey.forms import Form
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
        self.number = 0  # Of the criterion that is being tried.
        self._last_action: ActionRecord | None = None
        self._start = ""
        self._lead: list[Step] = []
        self._entries: list[Entry] = []
        self._typed: list[str] = []  # Since the contract last loaded a page.
        self._written: list[str] = []  # What its writes had typed.
        self._text_so_far = ""
        self._shot = ""  # The path of the last screenshot.
        self._shot_view: View | None = None

    async def follow(self, line: str, steps: list[Step], remark: str = "") -> bool:
        """Carry out a line's steps, and return whether all of them passed."""
        for index, step in enumerate(steps):
            try:
                await self._run_step(self._with_variables(step), steps[index + 1 :])
            except (Failed, Error) as error:
                await self._fail(line, step, error)
                for skipped in steps[index + 1 :]:
                    self.ledger.step(skipped.text, "skipped")
                return False
            if step.expects and not self.hostile:
                self.ledger.counts["expectations_met"] += 1
            self.ledger.step(step.text, "passed", remark, await self._screenshot(step))
        return True

    def _with_variables(self, step: Step) -> Step:
        target, value, scope = (substitute(text, self.variables) for text in (step.target, step.value, step.scope))
        return actions.resolved(replace(step, target=target, value=value, scope=scope))

    async def _run_step(self, step: Step, rest: list[Step]) -> None:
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
        previous = self._last_action
        await self.close(upcoming=step)
        self.ledger.trail.append(step.text)
        before = await tab.view()
        self.writes.baselines.setdefault(before.url, before)
        tab.dialogs.clear()
        tab.accepts_dialogs = next((later.kind for later in rest if not later.expects), "") != "dismiss"
        action = ActionRecord(step, before, (watch.requests, watch.writes, watch.refusals), self.number, self._start)
        action.confirms = previous if previous and previous.deletes and not previous.is_write else None
        action.control = await actions.act(tab, step)
        acted_on = "\n".join([step.target, action.subject, action.control.name])
        action.on_record = any(count(acted_on, value) for value in self._written)
        if step.kind in ENTRIES:
            field = (step.target, step.scope)
            self._entries = [entry for entry in self._entries if (entry.step.target, entry.step.scope) != field]
            self._entries.append(Entry(step, action.control))
            self._typed.append(step.value)
        elif step.kind in LOADS:
            self._entries, self._typed = [], []
        action.lead, action.entries, action.after = tuple(self._lead), tuple(self._entries), await tab.view()
        self._last_action, self._text_so_far = action, f"{self._text_so_far[-500_000:]}\n{action.after.text}"
        if step.kind == "goto" and tab.status >= 400 and not any(later.expects for later in rest):
            raise Failed(f"The page answered {tab.status}.")

    async def _leave_field(self) -> None:
        if self._last_action and self._last_action.step.kind == "fill":
            await actions.leave_field(self.tab)

    async def _expect(self, step: Step) -> None:
        tab, action = self.tab, self._last_action
        if step.negated and step.bare and not step.role and not count(self._text_so_far, step.target):
            raise Unproven(f"“{step.target}” was never on a page. Put the exact words in quotes.")
        # A toast may have come and gone while the screenshot was taken.
        expects_plain_text = step.kind == "see" and not (step.negated or step.role or step.scope)
        glimpsed = action and expects_plain_text and count(action.after.text, step.target)
        if not glimpsed:
            before = action.before if action else View()
            if await expectations.unmet(tab, step, before, self._typed):
                await self._leave_field()
            # A control that saves itself has nowhere else to show its value. The fresh load decides.
            saves_itself = action and not action.verb and tab.watch.writes > action.counters[1]
            await expectations.expect(tab, step, before, () if saves_itself else self._typed, tab.timeout)
        if action:
            action.met.append(step)
            if not glimpsed:
                action.after = await tab.view()
            if not self._typed:
                self.writes.credit_expectation(step)

    async def close(self, upcoming: Step | None = None) -> None:
        """Judge the last action, now that all that was expected of it is known."""
        action, self._last_action = self._last_action, None
        if action is None:
            return
        tab, watch = self.tab, self.tab.watch
        await self._await_effect(action)
        action.requests = watch.requests - action.counters[0]
        action.writes = watch.writes - action.counters[1]
        action.refusals = watch.refusals - action.counters[2]
        is_still_filling = action.step.kind in ENTRIES and upcoming and upcoming.kind not in LOADS and not action.met
        if is_still_filling and action.control.button:
            action.writes = 0  # A form that checks each field as it is filled has saved nothing yet.
        watch.record_faults(self._shot, self.hostile, action.is_refused)
        self._advance(action)
        if self.hostile or action.failed:
            return
        if action.is_write:
            self._written += [value for value in action.typed if len(value) > 2]
            await self.writes.check(action)
            watch.record_faults()
        elif action.did_nothing and not (tab.dialogs or action.is_refused):
            note = "It changed nothing on the page and sent no request; what was expected was there before."
            self.ledger.step(action.step.text, "failed", note, self._shot)
            self.ledger.fail(
                "functional", action.step.text, f"{action.step.text}: {note}", f"Make this work: {action.step.text}."
            )
            self.writes.failed.add(action.criterion)

    async def _await_effect(self, action: ActionRecord) -> None:
        """Wait briefly after an action with no effect yet, since a page may act after a delay."""
        tab = self.tab
        changed_nothing = (
            action.step.kind in ("click", "submit", "press") and action.before == action.after and not tab.dialogs
        )
        sent_nothing = tab.watch.requests == action.counters[0] and (
            action.is_write or (action.step.kind == "fill" and action.met)
        )
        if action.failed or not (changed_nothing or sent_nothing):
            return
        async for _ in poll(min(tab.timeout, 1)):
            if tab.watch.requests > action.counters[0] or (changed_nothing and await tab.view() != action.after):
                await tab.settle()
                action.after = await tab.view()
                return

    def _advance(self, action: ActionRecord) -> None:
        """Note what an action leaves behind: a form, a sign-in or sign-out, and a page that can be loaded again."""
        tab, url = self.tab, action.after.url
        if action.entries and action.submits:
            self._entries = [] if action.writes or not action.is_refused else self._entries
            self._remember_form(action)
        if words.SIGNING_OUT.search(f"{action.verb} {action.step.target}"):
            self.signed_out = True
        elif action.sends_credentials and action.submits and not action.is_refused:
            self.signed_out = False
        if action.step.kind in LOADS or (url != action.before.url and not tab.posted):
            self._start, self._lead, self._entries = url, [], []
        elif not action.entries and not action.writes and not action.deletes:
            self._lead.append(action.step)
        elif action.submits and not action.is_refused:
            self._lead = []
        is_app_page = origin_of(url) == origin_of(tab.scene.url) and not words.SIGNING_OUT.search(url)
        if is_app_page and not tab.posted and tab.status < 400 and url not in self.routes and not self.hostile:
            self.routes.append(url)

    def _remember_form(self, action: ActionRecord) -> None:
        if self.hostile or action.deletes:
            return
        overwrites = not action.verb or action.replaces_text
        form = Form(action, overwrites and not (action.is_search or action.is_refused))
        duplicates = [known for known in self.forms if known.identity == form.identity]
        if not (duplicates and action.is_refused):
            self.forms = [known for known in self.forms if known not in duplicates] + [form]

    async def _screenshot(self, step: Step) -> str:
        view = await self.tab.view()
        if not (step.expects and view == self._shot_view):
            self._shot_view, self._shot = view, await self.tab.screenshot(step.text)
        return self._shot

    async def _fail(self, line: str, step: Step, error: Exception) -> None:
        note, unproven, shot = cause(error), isinstance(error, Unproven), await self._screenshot(step)
        evidence = f"{step.text}, at {expectations.route(self.tab.page.url)}: {note}"
        if self.ledger.trail[-1:] != [step.text]:
            self.ledger.trail.append(step.text)
        if action := self._last_action:
            action.failed = True
            if action.step.kind in ("click", "submit") and self.tab.watch.requests == action.counters[0]:
                evidence += f" No request followed {action.step.text}."
        evidence += "".join(f" {fault.text}." for fault in self.tab.watch.faults[:3])
        self.ledger.step(step.text, "unproven" if unproven else "failed", note, shot)
        description = f"{self.ledger.phase} {'is unproven' if unproven else 'fails'} at {step.text}: {note}"
        criterion = "resilience" if self.hostile else "functional"
        self.ledger.fail(criterion, line, description, f"Make this hold: {line}", evidence, shot)
