"""Looks at each page of the contract, wide, on a phone, and under the conditions that it names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Browser, Error

from evaluations.evaluators.sprint.browser.expectations import route
from evaluations.evaluators.sprint.browser.tab import Tab, cause
from evaluations.evaluators.sprint.browser.view import script
from evaluations.evaluators.sprint.browser.watch import Fault, Watch, steady
from evaluations.evaluators.sprint.contract.conditions import PHONE, WIDE, Condition
from evaluations.evaluators.sprint.journey.persistence import load

_MAX_PAGES = 12
_FIXES = {
    "overflow": "Make {} fit the screen, or scroll within a container.",
    "overlap": "Lay out {} so that nothing lies on top of it.",
    "image": "Serve the image {}, or remove it.",
    "contrast": "Give {} a colour that stands out from its background.",
    "styles": "Serve the stylesheet {}, or remove its link.",
    "blank": "Make {} draw its content when it is loaded directly.",
}


async def audit(browser: Browser, tab: Tab, routes: list[str]) -> None:
    ledger = tab.scene.ledger
    ledger.phase = "Visual"
    # Of pages that differ only by an id, the first and the last, since either may be deleted by now.
    first_urls = {steady(route(url)): url for url in reversed(routes)}
    last_urls = {steady(route(url)): url for url in routes}
    pages = [url for url in routes if url in first_urls.values() or url in last_urls.values()]
    if len(pages) > _MAX_PAGES:
        ledger.note(f"Only the first {_MAX_PAGES} of {len(pages)} pages were audited visually.")
    for condition in (WIDE, PHONE, *tab.scene.contract.conditions):
        seen = set()
        async with _tab_under(browser, tab, condition) as viewer:
            for url in pages[:_MAX_PAGES]:
                name = f"Look at {route(url)} ({condition.name})"
                ledger.trail = [f"Navigate to {route(url)} at {condition.width}×{condition.height} ({condition.name})"]
                try:
                    if not await load(viewer, url):
                        ledger.step(name, "skipped", f"It answers {viewer.status} by now.")
                    elif (landed := viewer.page.url) not in seen:  # A sign-in page may now lead to another.
                        seen.add(landed)
                        await _audit_page(viewer, f"Look at {route(landed)} ({condition.name})", condition)
                except Error as error:
                    ledger.step(name, "unproven", cause(error))
                    ledger.fail("visual", steady(name), f"{name}: {cause(error)}", f"Make {route(url)} load directly.")
                viewer.watch.record_faults()


@asynccontextmanager
async def _tab_under(browser: Browser, tab: Tab, condition: Condition) -> AsyncIterator[Tab]:
    if condition.locale:
        state = await tab.page.context.storage_state()
        async with await browser.new_context(
            locale=condition.locale, storage_state=state, accept_downloads=False
        ) as context:
            viewer = await Tab.open(context, Watch(tab.scene, context))
            await _apply(viewer, condition)
            yield viewer
    else:
        await _apply(tab, condition)
        yield tab
        await _apply(tab, WIDE)


async def _apply(tab: Tab, condition: Condition) -> None:
    await tab.page.set_viewport_size({"width": condition.width, "height": condition.height})
    await tab.page.emulate_media(
        media="print" if condition.printed else "screen", color_scheme="dark" if condition.dark else "light"
    )


async def _audit_page(tab: Tab, name: str, condition: Condition) -> None:
    ledger, place = tab.scene.ledger, route(tab.page.url)
    faults = [] if await tab.has_content() else [("blank", place, "the page is blank")]
    for kind, element, sentence in await tab.run(script("layout")):
        if kind != "image":
            faults.append((kind, element, sentence))
        elif not (tab.scene.fence.blocks(element) or tab.watch.is_known(Fault("request", "", element))):
            source = ledger.clean(route(element), 100)
            faults.append((kind, source, f"the image {source} is broken"))
    for fault in tab.watch.faults:
        if fault.resource == "stylesheet" and not tab.watch.is_known(fault):
            faults.append(("styles", route(fault.url), f"the stylesheet {route(fault.url)} is missing"))
    shot = await tab.screenshot(name, whole=True)
    ledger.counts["views_audited"] += 1
    ledger.step(name, "failed" if faults else "passed", "; ".join(sentence for _, _, sentence in faults), shot)
    for kind, element, sentence in faults:
        description = f"On {place} ({condition.name}, {condition.width}px), {sentence}."
        ledger.fail("visual", steady(f"{kind} {element}"), description, _FIXES[kind].format(element), shot=shot)
