"""Checks one expectation."""

from collections.abc import Collection
from urllib.parse import unquote, urlsplit

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser.locators import describe, is_selector, look
from evaluations.evaluators.sprint.browser.tab import Tab, patiently
from evaluations.evaluators.sprint.browser.view import SEAM, View, count
from evaluations.evaluators.sprint.contract.steps import Failed, Step, Unproven


async def expect(tab: Tab, step: Step, before: View, typed: Collection[str], seconds: float) -> None:
    """`typed` are values that are in fields only because they were typed there."""
    miss = ""
    async for _ in patiently(seconds):
        if not (miss := await unmet(tab, step, before, typed)):
            return
    if step.kind == "see" and step.bare and not step.negated:
        raise Unproven(f'{miss} If that describes the page, quote its words instead: see "Saved".')
    raise Failed(miss)


async def unmet(tab: Tab, step: Step, before: View, typed: Collection[str] = ()) -> str:
    """Why the page does not meet the expectation, or "" if it does."""
    match step.kind:
        case "see":
            return await _unseen(tab, step, typed)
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
            noisy = any(failure.criterion == "console_clean" for failure in tab.scene.ledger.failures.values())
            return "The console has errors." if noisy else ""
    return await _wrong_state(tab, step)


def complains(before: View, after: View) -> bool:
    marked = after.errors.replace(SEAM, "").split()
    more = len(words.REFUSAL.findall(after.text)) > len(words.REFUSAL.findall(before.text))
    return more or bool(marked and marked != before.errors.replace(SEAM, "").split())


def route(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"


async def _unseen(tab: Tab, step: Step, typed: Collection[str]) -> str:
    name = f"{step.role} “{step.target}”".strip().removesuffix(" “”")
    if step.role or is_selector(step.target):
        found = await look(tab, step) is not None
        if step.role in ("table", "list", "form") and step.target and not found:
            named = count((await tab.view()).text, step.target)
            found = bool(named and await look(tab, Step("see", role=step.role)))
        if found or step.role:
            return "" if found != step.negated else f"The page {'still has the' if found else 'has no'} {name}."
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
    return f"The page does not show {name}{f' by “{step.scope}”' * bool(step.scope)}."


def _is_at(tab: Tab, step: Step) -> bool:
    if step.kind == "url_part":
        return unquote(step.target) in unquote(tab.page.url)
    now, wanted = urlsplit(unquote(tab.page.url)), urlsplit(unquote(tab.address(step.target)))
    same = (now.netloc, now.path.rstrip("/")) == (wanted.netloc, wanted.path.rstrip("/"))
    return same and wanted.query in ("", now.query) and wanted.fragment in ("", now.fragment)


async def _wrong_state(tab: Tab, step: Step) -> str:
    if not (element := await look(tab, step)):
        return f"The page has no control “{step.target}”."
    if step.kind == "value":
        control = await describe(element)
        if control.value.split() == step.value.split():
            return ""
        return f"“{step.target}” holds {'another value' if control.type == 'password' else f'“{control.value}”'}."
    state = step.value.lower()
    actual = await element.is_enabled() if state.endswith("abled") else await element.is_checked()
    return "" if actual == (state in ("checked", "enabled")) else f"“{step.target}” is not {state}."
