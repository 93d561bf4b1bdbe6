"""Tries to break the contract's forms and pages."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from playwright.async_api import Error

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser import actions
from evaluations.evaluators.sprint.browser.expectations import complains, route
from evaluations.evaluators.sprint.browser.locators import find
from evaluations.evaluators.sprint.browser.tab import cause
from evaluations.evaluators.sprint.browser.watch import steady
from evaluations.evaluators.sprint.contract.steps import Failed, Step, Unproven
from evaluations.evaluators.sprint.journey import forms
from evaluations.evaluators.sprint.journey.action_record import Entry
from evaluations.evaluators.sprint.journey.forms import Form, Values
from evaluations.evaluators.sprint.journey.persistence import load
from evaluations.evaluators.sprint.journey.walk import Journey

_MAX_FORMS = 6
_INVALID = {
    "email": ("not-an-email",),
    "number": ("-1", "abc"),
    "url": ("not a url",),
    "tel": ("abc",),
    **dict.fromkeys(("date", "datetime-local", "time", "month"), ("2030-13-45",)),
}
# Tried only where the contract claims them.
_OPTIONAL_INPUTS = {
    "spaces": ("only spaces", "   "),
    "long": ("very long text", "long text " * 500),
    "unicode": ("unusual characters", "Zoë's 日本語 🙂 & \\ %"),
}
_WOULD_REFUSE = """(field, value) => {
    const copy = Object.assign(field.cloneNode(), { value });
    return copy.validity?.valid === false || (value && !copy.value);
}"""
_INJECTED = "mark => [...document.querySelectorAll('x-probe')].some((e) => e.outerHTML.includes(mark))"


@dataclass
class Attempt:
    kind: str
    passed: bool = True
    refused: bool = False  # The page, the browser or the server turned the input down.
    told: bool = False  # A message said so.
    text: str = ""


class Adversary:
    def __init__(self, journey: Journey, claimed: set[str]) -> None:
        self.journey, self.tab, self.ledger, self.claimed = journey, journey.tab, journey.ledger, claimed
        self.attempts: list[Attempt] = []

    async def run(self) -> None:
        self.ledger.phase = "Adversarial"
        self.tab.accepts_dialogs = True
        plain_forms = [form for form in self.journey.forms if not form.move.sends_credentials]
        credential_forms = [form for form in self.journey.forms if form.move.sends_credentials]
        for index, form in enumerate(plain_forms):
            if index >= _MAX_FORMS:
                self.ledger.step(f"Bad input for {form.name}", "skipped", f"Only {_MAX_FORMS} forms are tried.")
            else:
                await self._attack(form)
        if routes := self.journey.routes:
            if not self.attempts:
                await self._try("refresh", f"Refresh {route(routes[-1])}", partial(self._refresh, None))
            await self._try("history", "Go back and forward", self._history)
        # Last, since these may sign the browser out, or in as someone else.
        for form in credential_forms[:_MAX_FORMS]:
            await self._attack_credential_form(form)

    async def _attack_credential_form(self, form: Form) -> None:
        """Try only what cannot lock an account: signing up, or signing in with no name."""
        action = form.move
        typed = [entry for entry in action.entries if entry.is_typed]
        is_blank = typed and not action.replaces_text
        if is_blank and words.SIGNING_UP.search(action.verb):
            await self._attack(form)
        elif is_blank and words.SIGNING_IN.search(f"{action.verb} {route(action.before.url)}"):
            await self._try(
                "empty", f"Send {form.name} with empty fields", partial(self._send, form, _values_with(typed, ""))
            )
        else:
            reason = "It takes credentials, and could lock the account."
            self.ledger.step(f"Bad input for {form.name}", "skipped", reason)

    async def _attack(self, form: Form) -> None:
        name = f"Refresh with the form for {form.name} filled in"
        if not await self._try("refresh", name, partial(self._refresh, form)):
            return
        typed = [entry for entry in form.move.entries if entry.is_typed]
        text_entries = list(filter(forms.is_wordy, typed))
        # A spoiled address would have the whole form turned down, and the other fields go untried.
        text_entries = [entry for entry in text_entries if _input_type(entry) != "email"] or text_entries
        cases = [("empty", "empty fields", typed, "")]
        if len(typed) > 1:
            cases += [("empty one", f"“{entry.step.target}” empty", [entry], "") for entry in typed[:5]]
        for entry in typed:
            for bad_value in _INVALID.get(_input_type(entry), ()):
                cases.append(("invalid", f"“{bad_value}” in “{entry.step.target}”", [entry], bad_value))
        cases += [
            (kind, name, text_entries, text) for kind, (name, text) in _OPTIONAL_INPUTS.items() if kind in self.claimed
        ]
        for kind, name, entries, value in cases:
            if entries:
                await self._try(
                    kind, f"Send {form.name} with {name}", partial(self._send, form, _values_with(entries, value))
                )
        if text_entries and "duplicate" in self.claimed:
            await self._try(
                "duplicate", f"Send {form.name} twice with the same values", partial(self._send_twice, form)
            )
        if text_entries:
            await self._try_markup(form, text_entries)
        if form.overwrites and typed:
            with suppress(Failed, Error):
                await form.send(self.tab, lambda entry: entry.value)
            self.tab.watch.record_faults(hostile=True)

    async def _try_markup(self, form: Form, entries: list[Entry]) -> None:
        name = f"Send {form.name} with markup"
        tried = await self._try("markup", name, partial(self._send_markup, form, entries, []))
        # One strict field must not shield the rest.
        if tried and len(entries) > 1 and self.attempts[-1].refused and self.attempts[-1].passed:
            for entry in entries[:5]:
                path = partial(self._send_markup, form, [entry], entries)
                await self._try("markup", f"{name} in “{entry.step.target}”", path)

    async def _try(self, kind: str, name: str, path: Callable[[Attempt], Awaitable[None]]) -> bool:
        """Take one adversarial path and record its outcome. Return whether it could be taken."""
        ledger, watch = self.ledger, self.tab.watch
        attempt, note = Attempt(kind), ""
        ledger.trail = [name]
        try:
            await path(attempt)
        except (Unproven, Error) as error:
            if not watch.record_faults(hostile=True):
                ledger.step(name, "skipped", cause(error))
                ledger.note(f"Not tried: {name}. {cause(error)}")
                return False
            note = cause(error)
        except Failed as error:
            note = str(error)
        shot = await self.tab.screenshot(name)
        if note:
            fix = f"Make the page survive this: {name}."
            if kind == "markup":
                fix = "Escape what users type wherever it is shown."
            ledger.fail("resilience", steady(name), f"{name}: {note}", fix, shot=shot)
        crashes = [fault.text for fault in watch.faults if fault.status >= 500 and not watch.is_known(fault)]
        faults = watch.record_faults(shot, hostile=True) or crashes
        attempt.passed = not (note or faults)
        answer = "The input was turned down." if attempt.refused else ""
        ledger.step(name, "passed" if attempt.passed else "failed", " ".join([note, *faults]).strip() or answer, shot)
        ledger.counts["paths_tried"] += 1
        self.attempts.append(attempt)
        return True

    async def _send(self, form: Form, values: Values, attempt: Attempt) -> None:
        tab, watch = self.tab, self.tab.watch
        await self._reach(form)
        before, writes, refusals = await tab.view(), watch.writes, watch.refusals
        try:
            browser_refuses = await self._browser_refuses(form, values)
            await form.fill(tab, values, unguarded=True)
            sent = await form.submit(tab)
        except Failed as error:
            raise Unproven(str(error)) from error
        after = await tab.view()
        attempt.text = "\n".join([after.text, *tab.dialogs])
        attempt.told = browser_refuses or complains(before, after) or bool(tab.dialogs) or watch.refusals > refusals
        did_not_grow = after.size <= before.size
        had_no_effect = watch.writes == writes or (after.lines == before.lines and not form.overwrites)
        attempt.refused = attempt.told or not sent or (did_not_grow and had_no_effect)

    async def _browser_refuses(self, form: Form, values: Values) -> bool:
        """Return whether HTML validation would have stopped these values, by asking a copy of each field."""
        refusals = []
        for entry in form.move.entries:
            if entry.is_typed and not entry.step.scope:
                field = await find(self.tab, entry.step)
                refusals.append(await field.evaluate(_WOULD_REFUSE, values(entry)))
        return any(refusals)

    async def _send_twice(self, form: Form, attempt: Attempt) -> None:
        values = partial(forms.harmless, mark=forms.token())
        await self._send(form, values, attempt)
        await self._send(form, values, attempt)

    async def _send_markup(self, form: Form, entries: list[Entry], kept: list[Entry], attempt: Attempt) -> None:
        # An unknown element does nothing where it lands, and no sanitiser lets one through.
        tab, mark = self.tab, forms.token()
        await self._send(form, _values_with(entries, f'"> <x-probe id={mark}> {mark} </x-probe>', kept), attempt)
        pages = [] if form.move.is_search else self.journey.writes.pages_from_here(form.move)
        for url in ["", *pages]:  # "" is the page as it stands, with no load.
            if (not url or await load(tab, url)) and await tab.run(_INJECTED, mark):
                raise Failed(f"What was typed became an element of {route(tab.page.url).partition('?')[0]}.")

    async def _reach(self, form: Form) -> None:
        await form.open(self.tab)
        self.tab.dialogs.clear()
        self.ledger.trail[:0] = [f"Navigate to {route(form.move.start)}", *(step.text for step in form.move.lead)]

    async def _refresh(self, form: Form | None, attempt: Attempt) -> None:
        if form:
            await self._reach(form)
            if form.move.verb:  # A control that saves itself has no half-way state.
                with suppress(Failed):
                    await form.fill(self.tab, partial(forms.harmless, mark=forms.token()))
        else:
            await self._load_first(self.journey.routes[-1:] + self.journey.routes)
        await self._check_survives("reload")

    async def _history(self, attempt: Attempt) -> None:
        routes = self.journey.routes
        first = await self._load_first(routes)
        if others := [url for url in reversed(routes) if url != first]:
            await self._load_first([*others, first])
        else:
            await self.tab.page.goto("about:blank")
        await self._check_survives("back")
        if others:
            await self._check_survives("forward")
        else:
            await self.tab.page.go_forward()
            await self._check_survives("back")

    async def _load_first(self, urls: list[str]) -> str:
        for url in urls:
            if await load(self.tab, url):
                return url
        raise Unproven("None of the contract's pages loads any more.")

    async def _check_survives(self, kind: str) -> None:
        await actions.act(self.tab, Step(kind))
        if self.tab.page.url != "about:blank" and not await self.tab.has_content():
            raise Failed("The page is blank afterwards.")
        if kind == "reload" and 400 <= self.tab.status < 500:
            raise Failed(f"The page answers {self.tab.status} afterwards.")


def _values_with(entries: list[Entry], value: str, kept: Sequence[Entry] = ()) -> Values:
    """Return a filler that gives `entries` this value, `kept` the contract's own, and other fields a harmless one."""
    mark = forms.token()

    def value_for(entry: Entry) -> str:
        if entry in entries:
            return value
        return entry.value if entry in kept else forms.harmless(entry, mark)

    return value_for


def _input_type(entry: Entry) -> str:
    """Return the type of value that a field takes, even if it is marked up as plain text."""
    if entry.is_free_text and entry.value.replace(".", "", 1).isdecimal():
        return "number"
    return "email" if entry.is_free_text and "@" in entry.value and " " not in entry.value else entry.control.type
