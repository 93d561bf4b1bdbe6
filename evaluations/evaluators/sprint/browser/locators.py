"""Finds the element that a step names: by role, then label, then text, and exactly before loosely."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from playwright.async_api import Error, Locator, Page

from evaluations.evaluators.sprint.browser.tab import Tab, patiently
from evaluations.evaluators.sprint.browser.view import script
from evaluations.evaluators.sprint.contract.steps import Failed, Step

_PRESSED = ("button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch")
_TICKED = ("checkbox", "radio", "switch", "menuitemcheckbox")
_FILLED = ("textbox", "searchbox", "spinbutton", "combobox", "listbox")
_FIELDS = "input:not([type=hidden], [type=submit], [type=button]), textarea, select, [contenteditable], [role=combobox]"
_SELECTOR = re.compile(r"[#.][A-Za-z_][\w-]*|\w*\[[\w-]+(?:=[^\]]+)?\]|(?:button|input|a|div|form)[#.][\w-]+")
_UNNAMED = {"field": _FIELDS, "form": "form", "dialog": "dialog, [role=dialog], [role=alertdialog]"}


@dataclass(frozen=True)
class Control:
    """What `scripts/describe.js` says of an element."""

    type: str = ""
    name: str = ""
    value: str = ""  # "true" or "false", if it ticks.
    ticks: bool = False
    button: str = ""  # What submits its form.
    guarded: bool = False  # Its form takes a password.
    searches: bool = False
    subject: str = ""  # What its row is about.


async def describe(element: Locator) -> Control:
    return Control(**await element.evaluate(script("describe")))


def is_selector(name: str) -> bool:
    return bool(_SELECTOR.fullmatch(name))


async def find(tab: Tab, step: Step, seconds: float | None = None) -> Locator:
    async for _ in patiently(tab.timeout if seconds is None else seconds):
        if element := await look(tab, step):
            return element
    noun = step.role or ("control" if step.kind in ("click", "hover", "state") else "field")
    raise Failed(f"The page has no {noun} “{step.target or step.value}”{f' by “{step.scope}”' * bool(step.scope)}.")


async def look(tab: Tab, step: Step) -> Locator | None:
    for candidates in _candidates(tab.page, step):
        with suppress(Error):  # The page may be on its way out.
            visible = candidates.filter(visible=True)
            if (index := await visible.evaluate_all(script("choose"), step.scope)) >= 0:
                return visible.nth(index)
    return None


def _candidates(page: Page, step: Step) -> Iterator[Locator]:
    name = step.target
    if not name:
        if step.kind == "select":
            yield page.locator("select").filter(has=page.locator("option", has_text=step.value))
            yield _by_roles(page, ("radio", "option"), step.value)
        else:
            yield page.locator(_UNNAMED[step.role]) if step.role in _UNNAMED else _by_roles(page, (step.role,), None)
        return
    if is_selector(name):
        yield page.locator(name)
    spelled = r"\s+".join(
        re.escape(word).replace("/", r"\/").replace("'", r"\x27").replace('"', r"\x22") for word in name.split()
    )
    for pattern in (rf"^[^a-z0-9]*{spelled}[^a-z0-9]*$", rf"(?:^|[^a-z0-9]){spelled}(?![a-z0-9])"):
        yield from _named(page, step, re.compile(pattern, re.I))
    if re.fullmatch(r"[\w -]+", name):
        keyed = page.locator(f'[name="{name}" i], [id="{name}" i], [data-testid="{name}" i]')
        yield keyed.and_(page.locator(_FIELDS)) if step.kind in ("fill", "value") or step.role == "field" else keyed
    if step.kind in ("click", "hover"):
        yield page.get_by_text(re.compile(rf"^\s*{spelled}\s*$", re.I))
    elif step.kind in ("check", "uncheck", "state"):
        yield page.locator("li, tr, label").filter(has_text=name).get_by_role("checkbox")
    elif step.kind in ("fill", "select", "value"):
        # A label that is tied to no field, but stands before one.
        label = page.get_by_text(re.compile(rf"^\s*{spelled}[\s:*]*$", re.I))
        yield label.locator("xpath=following::*[self::input[not(@type='hidden')] or self::textarea or self::select][1]")


def _named(page: Page, step: Step, name: re.Pattern[str]) -> Iterator[Locator]:
    if step.kind in ("check", "uncheck") or step.role == "checkbox":
        yield _by_roles(page, _TICKED, name)
        yield page.locator("label").filter(has_text=name)  # Its box may be hidden behind a drawn one.
    elif step.kind in ("fill", "select", "value", "press") or step.role == "field":
        yield page.get_by_label(name).or_(page.get_by_placeholder(name)).and_(page.locator(_FIELDS))
        yield _by_roles(page, (*_FILLED, "radiogroup", "group") if step.kind == "select" else _FILLED, name)
    elif step.kind == "see":
        yield _by_roles(page, ("button", "link") if step.role == "button" else (step.role,), name)
        if step.role in _UNNAMED:
            yield page.locator(_UNNAMED[step.role]).filter(has_text=name)
    else:
        yield _by_roles(page, (step.role if step.role in _PRESSED else "button",), name)
        yield _by_roles(page, _PRESSED, name).or_(page.locator("summary").filter(has_text=name))
        yield page.get_by_label(name).and_(page.locator(_FIELDS)).or_(page.get_by_title(name))


def _by_roles(page: Page, roles: tuple[Any, ...], name: re.Pattern[str] | str | None) -> Locator:
    return reduce(Locator.or_, (page.get_by_role(role or "button", name=name) for role in roles))
