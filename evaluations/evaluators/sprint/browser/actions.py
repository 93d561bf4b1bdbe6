"""Carries out one action in the browser, such as a click or a key press."""

import re
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Error, Locator

from evaluations.evaluators.sprint.browser.locators import Control, describe, find
from evaluations.evaluators.sprint.browser.tab import Tab
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Failed, Step, Unproven

_KEYS = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter"}
_KEY = re.compile(r"(?:\w+\+)+\w+|\w|enter|return|tab|esc|escape|space|backspace|(?:arrow|page) ?\w+|f\d\d?", re.I)
_REMEMBER_FIELD = "element => { window[Symbol.for('evalsite.last')] = element; }"
_SUBMIT_BUTTONS = "button:not([type=button], [type=reset]), input[type=submit]"
_NEAREST_BUTTON = """buttons => {
    const last = window[Symbol.for('evalsite.last')];
    return buttons.findIndex((button) => last?.isConnected ? button.form === last.form
        : button.form?.querySelector('input:not([type=hidden], [type=search]), textarea, select'));
}"""
_DIALOG_BUTTONS = {"accept": r"^(?:ok|yes|confirm|delete|remove|continue)\b", "dismiss": r"^(?:cancel|no|close|keep)\b"}


def resolved(step: Step) -> Step:
    """Turn `press "Save"` into a click, and leave `press "Enter"` as a key."""
    if step.kind == "press" and not (_KEY.fullmatch(step.value) or step.value.lower() in ("home", "end")):
        return replace(step, kind="click", target=step.value, value="")
    return step


async def act(tab: Tab, step: Step, seconds: float | None = None) -> Control:
    """Carry out an action, and return its element as it was beforehand. `seconds` is how long to wait for it."""
    control = Control()
    if step.kind == "goto":
        await tab.goto(tab.address(step.target))
        return control
    if step.kind == "reload" and tab.posted:
        await tab.goto(tab.page.url)  # Reloading the answer to a POST would send it again.
    elif step.kind == "reload":
        await tab.page.reload(wait_until="domcontentloaded")
    elif step.kind == "back":
        await tab.page.go_back(wait_until="commit")
    elif step.kind == "forward":
        await tab.page.go_forward(wait_until="commit")
    elif step.kind == "press" and not step.target:
        focused = tab.page.locator("*:focus").last
        if await focused.count():
            control = await describe(focused)
        await tab.page.keyboard.press(_key_name(step.value))
    else:
        element = await _element(tab, step, seconds)
        control = await describe(element)
        if step.kind in ENTRIES:
            await element.evaluate(_REMEMBER_FIELD)
        await _use(tab, element, step, control)
    await tab.settle()
    return control


async def leave_field(tab: Tab) -> None:
    """Take the focus from a field, since controls that save on change do so only when they lose it."""
    await tab.run("() => document.activeElement?.blur()")
    await tab.settle()


async def _element(tab: Tab, step: Step, seconds: float | None) -> Locator:
    if step.kind in _DIALOG_BUTTONS:
        dialogs = tab.page.locator("dialog, [role=dialog], [role=alertdialog]")
        button = dialogs.get_by_role("button", name=re.compile(_DIALOG_BUTTONS[step.kind], re.I)).first
        if not await button.count():
            raise Failed("No dialog asked for an answer.")
        return button
    if step.kind == "submit":
        buttons = tab.page.locator(_SUBMIT_BUTTONS).filter(visible=True)
        if (index := await buttons.evaluate_all(_NEAREST_BUTTON)) < 0:
            raise Unproven("No form's button was found. Name it: click “Save”.")
        return buttons.nth(index)
    return await find(tab, step, seconds)


async def _use(tab: Tab, element: Locator, step: Step, control: Control) -> None:
    if step.kind == "select" or (step.kind == "fill" and control.type == "select"):
        await _select(tab, element, step, control)
    elif step.kind == "fill":
        await element.fill(step.value)
        with suppress(Error):  # Filling presses no key, and some fields listen only for that.
            await element.dispatch_event("keyup", timeout=200)
    elif step.kind in ("check", "uncheck"):
        # Not `set_checked`, which fails if the row is drawn again or goes away.
        if await element.is_checked() != (step.kind == "check"):
            await element.click()
    elif step.kind == "hover":
        await element.hover()
    elif step.kind == "press":
        await element.press(_key_name(step.value))
    else:
        await element.click()


async def _select(tab: Tab, element: Locator, step: Step, control: Control) -> None:
    if control.type == "select":
        options = await element.evaluate("select => [...select.options].map((o) => [o.text, o.value])")
        wanted = step.value.strip().casefold()
        for index, (text, value) in enumerate(options):
            if wanted in (text.strip().casefold(), value.strip().casefold()):
                await element.select_option(index=index)
                return
        await element.select_option(step.value)
    elif await (radio := element.get_by_role("radio", name=step.value)).count():
        await radio.first.click()
    else:
        await element.click()
        if step.target:
            await tab.page.get_by_role("option", name=step.value).first.click()


def _key_name(name: str) -> str:
    """Return Playwright's name for a key or a chord: "ctrl+arrow up" is "Control+ArrowUp"."""
    keys = []
    for part in name.split("+"):
        key = re.sub(r"^(arrow|page) ?", r"\1 ", part.lower())
        if len(key) > 1:
            key = _KEYS.get(key) or key.title().replace(" ", "")
        keys.append(key)
    return "+".join(keys)
