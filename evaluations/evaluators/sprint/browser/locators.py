"""Finds the element that a step names: by role, then label, then text, and exactly before loosely."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from playwright.async_api import Error, Locator, Page

from evaluations.evaluators.sprint.browser.tab import Tab, poll
from evaluations.evaluators.sprint.browser.view import script
from evaluations.evaluators.sprint.contract.steps import Failed, Step

_CLICKABLE_ROLES = ("button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch")
_CHECKABLE_ROLES = ("checkbox", "radio", "switch", "menuitemcheckbox")
_FIELD_ROLES = ("textbox", "searchbox", "spinbutton", "combobox", "listbox")
_FIELDS = "input:not([type=hidden], [type=submit], [type=button]), textarea, select, [contenteditable], [role=combobox]"
_SELECTOR = re.compile(r"[#.][A-Za-z_][\w-]*|\w*\[[\w-]+(?:=[^\]]+)?\]|(?:button|input|a|div|form)[#.][\w-]+")
_ROLE_SELECTORS = {"field": _FIELDS, "form": "form", "dialog": "dialog, [role=dialog], [role=alertdialog]"}


@dataclass(frozen=True)
class Control:
    """An element's properties, as `scripts/describe.js` reports them."""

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
    """Wait for the element that a step names, or raise `Failed`."""
    async for _ in poll(tab.timeout if seconds is None else seconds):
        if element := await look(tab, step):
            return element
    noun = step.role or ("control" if step.kind in ("click", "hover", "state") else "field")
    raise Failed(f"The page has no {noun} “{step.target or step.value}”{step.scope_phrase}.")


async def look(tab: Tab, step: Step) -> Locator | None:
    """Return the element that a step names, if the page has it now."""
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
            yield (
                page.locator(_ROLE_SELECTORS[step.role])
                if step.role in _ROLE_SELECTORS
                else _by_roles(page, (step.role,), None)
            )
        return
    if is_selector(name):
        yield page.locator(name)
    escaped = r"\s+".join(map(re.escape, name.split()))
    spelled = escaped.replace("/", r"\/").replace("'", r"\x27").replace('"', r"\x22")
    for pattern in (rf"^[^a-z0-9]*{spelled}[^a-z0-9]*$", rf"(?:^|[^a-z0-9]){spelled}(?![a-z0-9])"):
        yield from _by_name(page, step, re.compile(pattern, re.I))
    if re.fullmatch(r"[\w -]+", name):
        by_attribute = page.locator(f'[name="{name}" i], [id="{name}" i], [data-testid="{name}" i]')
        yield (
            by_attribute.and_(page.locator(_FIELDS))
            if step.kind in ("fill", "value") or step.role == "field"
            else by_attribute
        )
    if step.kind in ("click", "hover"):
        yield page.get_by_text(re.compile(rf"^\s*{spelled}\s*$", re.I))
    elif step.kind in ("check", "uncheck", "state"):
        yield page.locator("li, tr, label").filter(has_text=name).get_by_role("checkbox")
    elif step.kind in ("fill", "select", "value"):
        # A label that is tied to no field, but stands before one.
        label = page.get_by_text(re.compile(rf"^\s*{spelled}[\s:*]*$", re.I))
        yield label.locator("xpath=following::*[self::input[not(@type='hidden')] or self::textarea or self::select][1]")


def _by_name(page: Page, step: Step, name: re.Pattern[str]) -> Iterator[Locator]:
    if step.kind in ("check", "uncheck") or step.role == "checkbox":
        yield _by_roles(page, _CHECKABLE_ROLES, name)
        yield page.locator("label").filter(has_text=name)  # Its box may be hidden behind a drawn one.
    elif step.kind in ("fill", "select", "value", "press") or step.role == "field":
        yield page.get_by_label(name).or_(page.get_by_placeholder(name)).and_(page.locator(_FIELDS))
        yield _by_roles(page, (*_FIELD_ROLES, "radiogroup", "group") if step.kind == "select" else _FIELD_ROLES, name)
    elif step.kind == "see":
        yield _by_roles(page, ("button", "link") if step.role == "button" else (step.role,), name)
        if step.role in _ROLE_SELECTORS:
            yield page.locator(_ROLE_SELECTORS[step.role]).filter(has_text=name)
    else:
        yield _by_roles(page, (step.role if step.role in _CLICKABLE_ROLES else "button",), name)
        yield _by_roles(page, _CLICKABLE_ROLES, name).or_(page.locator("summary").filter(has_text=name))
        yield page.get_by_label(name).and_(page.locator(_FIELDS)).or_(page.get_by_title(name))


def _by_roles(page: Page, roles: tuple[Any, ...], name: re.Pattern[str] | str | None) -> Locator:
    return reduce(Locator.or_, (page.get_by_role(role or "button", name=name) for role in roles))
