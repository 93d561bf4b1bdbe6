"""Fills in a form of the contract again, with other values."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from playwright.async_api import Error

from evaluations.evaluators.sprint.browser import actions
from evaluations.evaluators.sprint.browser.locators import find, look
from evaluations.evaluators.sprint.browser.tab import Tab, patiently
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Failed, Step, Unproven
from evaluations.evaluators.sprint.journey.moves import Entry, Move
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
_UNGUARD = """(field) => {
    for (const name of ["required", "pattern", "min", "max", "minlength", "maxlength"]) field.removeAttribute(name);
    if (field.form) field.form.noValidate = true;
    if (field.tagName === "INPUT") field.type = "text";
}"""


def token() -> str:
    """Letters that no page has yet."""
    return "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(6))


def sample(kind: str, mark: str) -> str:
    marked = {"email": f"{mark}@example.com", "url": f"https://example.com/{mark}"}
    return {**_SAMPLES, **marked}.get(kind, f"Probe {mark}")


def harmless(entry: Entry, mark: str) -> str:
    """A valid value that is not the contract's own, whose copies would confuse a later run."""
    if entry.control.type == "email" or (entry.is_free_text and "@" in entry.value):
        return f"{mark}@{entry.value.partition('@')[2] or 'example.com'}"
    if not is_wordy(entry):
        return entry.value
    return f"Probe {mark}" if " " in entry.value else mark.title() if entry.value.istitle() else mark


def is_wordy(entry: Entry) -> bool:
    return entry.is_free_text and any(map(str.isalpha, entry.value)) and "://" not in entry.value


async def autofill(tab: Tab) -> list[Step]:
    """The steps that `fill the form` stands for."""
    fields, mark = await tab.run(_EMPTY_FIELDS), token()
    if not fields:
        raise Unproven("The page has no form with empty fields.")
    return [Step("fill", f'fill "{name}" with a sample', name, sample(kind, mark)) for name, kind in fields]


@dataclass
class Form:
    move: Move
    overwrites: bool = False  # It edits a record, so the contract's values are put back afterwards.
    written: list[str] = field(default_factory=list)  # What its row may be called by now.

    @property
    def name(self) -> str:
        return f"“{self.move.verb or self.move.entries[0].step.target}”"

    @property
    def identity(self) -> tuple[str, ...]:
        return (self.move.before.url, self.move.verb, *sorted(entry.step.target for entry in self.move.entries))

    async def reach(self, tab: Tab) -> None:
        """Raises `Unproven` if the form is gone, as when a later criterion deleted its record."""
        move = self.move
        if await load(tab, move.start):
            with suppress(Failed, Error):
                if not await look(tab, move.entries[0].step):
                    for step in move.lead:
                        await actions.act(tab, await self._rescoped(tab, step), 0)
                await find(tab, await self._rescoped(tab, move.entries[0].step), 0)
                return
        raise Unproven("The form could not be reached again.")

    async def _rescoped(self, tab: Tab, step: Step) -> Step:
        """A row may go by a value that was written since."""
        scopes = [step.scope, *reversed(self.written), *self.move.typed] if step.scope else [""]
        async for _ in patiently(min(tab.timeout, 2) if step.target else 0):
            for scope in scopes:
                if await look(tab, replace(step, scope=scope)):
                    return replace(step, scope=scope)
        return step

    async def fill(self, tab: Tab, values: Values, unguarded: bool = False) -> None:
        """`unguarded` switches off the browser's own validation, so that the server is asked."""
        secret = tab.scene.ledger.mask.values
        for entry in self.move.entries:
            step = await self._rescoped(tab, entry.step)
            # A field that holds a variable may be the name that the account signs in with.
            if entry.is_typed and entry.control.value not in secret:
                step = replace(step, value=values(entry))
                self.written += [step.value[:60]] if step.value.strip() else []
                if unguarded:
                    await (await find(tab, step)).evaluate(_UNGUARD)
            await actions.act(tab, step)

    async def submit(self, tab: Tab) -> bool:
        """False if the page prevents it, by disabling the button."""
        step, writes = self.move.step, tab.watch.writes
        if step.kind == "click":
            step = await self._rescoped(tab, step)
            button = await look(tab, step)
            if not (button and await button.is_enabled()):
                return False
        await (actions.leave_field(tab) if step.kind in ENTRIES else actions.act(tab, step))
        if self.move.writes and tab.watch.writes == writes:  # It may send after a delay.
            async for _ in patiently(min(tab.timeout, 0.8)):
                if tab.watch.writes > writes:
                    await tab.settle()
                    break
        return True

    async def send(self, tab: Tab, values: Values) -> None:
        await self.reach(tab)
        await self.fill(tab, values)
        await self.submit(tab)
