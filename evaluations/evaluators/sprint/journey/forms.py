"""Fills in a form of the contract again, with other values."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from playwright.async_api import Error

from evaluations.evaluators.sprint.browser import actions
from evaluations.evaluators.sprint.browser.locators import find, look
from evaluations.evaluators.sprint.browser.tab import Tab, poll
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Failed, Step, Unproven
from evaluations.evaluators.sprint.journey.action_record import ActionRecord, Entry
from evaluations.evaluators.sprint.journey.persistence import load

Values = Callable[[Entry], str]
_SAMPLES = {
    "number": "1",
    "date": "2030-01-15",
    "time": "10:30",
    "datetime-local": "2030-01-15T10:30",
    "tel": "5550100",
}
_EMPTY_FIELDS = """() => {
    const open = (e) => e.matches("input, textarea") && !e.value && !e.disabled && !e.readOnly && e.checkVisibility()
        && !["search", "file", "password", "submit", "button"].includes(e.type);
    const forms = [...document.forms].map((form) => [...form.elements].filter(open));
    const name = (e) => e.getAttribute("aria-label") || e.labels?.[0]?.innerText.trim()
        || e.placeholder || e.name || e.id;
    return (forms.sort((a, b) => b.length - a.length)[0] ?? []).map((e) => [name(e), e.type]);
}"""
_DISABLE_VALIDATION = """(field) => {
    for (const name of ["required", "pattern", "min", "max", "minlength", "maxlength"]) field.removeAttribute(name);
    if (field.form) field.form.noValidate = true;
    if (field.tagName === "INPUT") field.type = "text";
}"""


def token() -> str:
    """Return six random letters, which no page has yet."""
    return "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(6))


def sample(kind: str, mark: str) -> str:
    marked = {"email": f"{mark}@example.com", "url": f"https://example.com/{mark}"}
    return {**_SAMPLES, **marked}.get(kind, f"Probe {mark}")


def harmless(entry: Entry, mark: str) -> str:
    """Return a valid value that differs from the contract's own, whose copies would confuse a later run."""
    if entry.control.type == "email" or (entry.is_free_text and "@" in entry.value):
        return f"{mark}@{entry.value.partition('@')[2] or 'example.com'}"
    if not is_wordy(entry):
        return entry.value
    if " " in entry.value:
        return f"Probe {mark}"
    return mark.title() if entry.value.istitle() else mark


def is_wordy(entry: Entry) -> bool:
    return entry.is_free_text and any(map(str.isalpha, entry.value)) and "://" not in entry.value


async def autofill(tab: Tab) -> list[Step]:
    """Return the steps that `fill the form` stands for."""
    fields, mark = await tab.run(_EMPTY_FIELDS), token()
    if not fields:
        raise Unproven("The page has no form with empty fields.")
    return [Step("fill", f'fill "{name}" with a sample', name, sample(kind, mark)) for name, kind in fields]


@dataclass
class Form:
    """A form that the contract sent, which can be opened, filled in and sent again."""

    move: ActionRecord  # The action that sent it.
    overwrites: bool = False  # It edits a record, so the contract's values are put back afterwards.
    written: list[str] = field(default_factory=list)  # What its row may be called by now.

    @property
    def name(self) -> str:
        return f"“{self.move.verb or self.move.entries[0].step.target}”"

    @property
    def identity(self) -> tuple[str, ...]:
        return (self.move.before.url, self.move.verb, *sorted(entry.step.target for entry in self.move.entries))

    async def open(self, tab: Tab) -> None:
        """Open the form again. Raise `Unproven` if it is gone, as when a later criterion deleted its record."""
        action = self.move
        if await load(tab, action.start):
            with suppress(Failed, Error):
                if not await look(tab, action.entries[0].step):
                    for step in action.lead:
                        await actions.act(tab, await self._with_current_scope(tab, step), 0)
                await find(tab, await self._with_current_scope(tab, action.entries[0].step), 0)
                return
        raise Unproven("The form could not be reached again.")

    async def _with_current_scope(self, tab: Tab, step: Step) -> Step:
        """Return the step scoped to its row as the row reads now, since a later write may have renamed it."""
        scopes = [step.scope, *reversed(self.written), *self.move.typed] if step.scope else [""]
        async for _ in poll(min(tab.timeout, 2) if step.target else 0):
            for scope in scopes:
                if await look(tab, replace(step, scope=scope)):
                    return replace(step, scope=scope)
        return step

    async def fill(self, tab: Tab, values: Values, unguarded: bool = False) -> None:
        """Fill in the form. `unguarded` switches off the browser's own validation, so that the server is asked."""
        secret_values = tab.scene.ledger.mask.values
        for entry in self.move.entries:
            step = await self._with_current_scope(tab, entry.step)
            # A field that holds a variable may be the name that the account signs in with.
            if entry.is_typed and entry.control.value not in secret_values:
                step = replace(step, value=values(entry))
                if step.value.strip():
                    self.written.append(step.value[:60])
                if unguarded:
                    await (await find(tab, step)).evaluate(_DISABLE_VALIDATION)
            await actions.act(tab, step)

    async def submit(self, tab: Tab) -> bool:
        """Send the form. Return False if the page prevents that by disabling the button."""
        step, writes_before = self.move.step, tab.watch.writes
        if step.kind == "click":
            step = await self._with_current_scope(tab, step)
            button = await look(tab, step)
            if not (button and await button.is_enabled()):
                return False
        await (actions.leave_field(tab) if step.kind in ENTRIES else actions.act(tab, step))
        if self.move.writes and tab.watch.writes == writes_before:  # It may send after a delay.
            async for _ in poll(min(tab.timeout, 0.8)):
                if tab.watch.writes > writes_before:
                    await tab.settle()
                    break
        return True

    async def send(self, tab: Tab, values: Values) -> None:
        await self.open(tab)
        await self.fill(tab, values)
        await self.submit(tab)
