"""Checks whether a page meets one of a contract's expectations."""

from collections.abc import Collection
from urllib.parse import unquote, urlsplit

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser.locators import describe, is_selector, look
from evaluations.evaluators.sprint.browser.tab import Tab, poll
from evaluations.evaluators.sprint.browser.view import SEAM, View, count
from evaluations.evaluators.sprint.contract.steps import Failed, Step, Unproven


async def expect(tab: Tab, step: Step, before: View, typed: Collection[str], seconds: float) -> None:
    """Wait for the page to meet an expectation, or raise `Failed`. `typed` are values that were typed into fields."""
    reason = ""
    async for _ in poll(seconds):
        if not (reason := await unmet(tab, step, before, typed)):
            return
    if step.kind == "see" and step.bare and not step.negated:
        raise Unproven(f'{reason} If that describes the page, quote its words instead: see "Saved".')
    raise Failed(reason)


async def unmet(tab: Tab, step: Step, before: View, typed: Collection[str] = ()) -> str:
    """Return why the page does not meet the expectation, or "" if it does."""
    match step.kind:
        case "see":
            return await _why_not_seen(tab, step, typed)
        case "url" | "url_part":
            return "" if _is_at(tab, step) else f"The address is {route(tab.page.url)}."
        case "url_without":
            return f"The address is {route(tab.page.url)}." if unquote(step.target) in unquote(tab.page.url) else ""
        case "title":
            title = await tab.run("() => document.title")
            return "" if count(title, step.target) else f"The page's title is “{title}”."
        case "complaint":
            return "" if complains(before, await tab.view()) else "No error message appeared."
        case "quiet":
            has_errors = any(failure.criterion == "console_clean" for failure in tab.scene.ledger.failures.values())
            return "The console has errors." if has_errors else ""
    return await _why_wrong_state(tab, step)


def complains(before: View, after: View) -> bool:
    """Return whether an error message appeared between two views of a page."""
    if len(words.REFUSAL.findall(after.text)) > len(words.REFUSAL.findall(before.text)):
        return True
    errors_before = before.errors.replace(SEAM, "").split()
    errors_after = after.errors.replace(SEAM, "").split()
    return bool(errors_after) and errors_after != errors_before


def route(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"


async def _why_not_seen(tab: Tab, step: Step, typed: Collection[str]) -> str:
    name = f"{step.role} “{step.target}”".strip().removesuffix(" “”")
    if step.role or is_selector(step.target):
        is_present = await look(tab, step) is not None
        if step.role in ("table", "list", "form") and step.target and not is_present:
            has_text = count((await tab.view()).text, step.target)
            is_present = bool(has_text and await look(tab, Step("see", role=step.role)))
        if is_present:
            return f"The page still has the {name}." if step.negated else ""
        if step.role:
            return "" if step.negated else f"The page has no {name}."
    view = await tab.view(step.scope)
    if step.negated:
        return f"The page still shows {name}." if count(view.text, step.target) else ""
    if count("\n".join([view.text, view.errors, *tab.dialogs]), step.target):
        return ""
    if any(count(value, step.target) for value in typed):
        if count(view.values, step.target):
            return f"{name} is only in the field where it was typed."
    elif count(f"{view.values}\n{view.names}", step.target):
        return ""
    return f"The page does not show {name}{step.scope_phrase}."


def _is_at(tab: Tab, step: Step) -> bool:
    if step.kind == "url_part":
        return unquote(step.target) in unquote(tab.page.url)
    current, wanted = urlsplit(unquote(tab.page.url)), urlsplit(unquote(tab.address(step.target)))
    same_page = (current.netloc, current.path.rstrip("/")) == (wanted.netloc, wanted.path.rstrip("/"))
    return same_page and wanted.query in ("", current.query) and wanted.fragment in ("", current.fragment)


async def _why_wrong_state(tab: Tab, step: Step) -> str:
    if not (element := await look(tab, step)):
        return f"The page has no control “{step.target}”."
    if step.kind == "value":
        control = await describe(element)
        if control.value.split() == step.value.split():
            return ""
        shown = "another value" if control.type == "password" else f"“{control.value}”"
        return f"“{step.target}” holds {shown}."
    state = step.value.lower()
    is_on = await element.is_enabled() if state.endswith("abled") else await element.is_checked()
    return "" if is_on == (state in ("checked", "enabled")) else f"“{step.target}” is not {state}."
