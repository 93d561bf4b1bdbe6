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

_MOST_PAGES = 12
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
    ends = {url for order in (routes, routes[::-1]) for url in {steady(route(url)): url for url in order}.values()}
    pages = [url for url in routes if url in ends]
    if len(pages) > _MOST_PAGES:
        ledger.note(f"Only the first {_MOST_PAGES} of {len(pages)} pages were audited visually.")
    for condition in (WIDE, PHONE, *tab.scene.contract.conditions):
        seen = set()
        async with _under(browser, tab, condition) as viewer:
            for url in pages[:_MOST_PAGES]:
                name = f"Look at {route(url)} ({condition.name})"
                ledger.trail = [f"Navigate to {route(url)} at {condition.width}×{condition.height} ({condition.name})"]
                try:
                    if not await load(viewer, url):
                        ledger.step(name, "skipped", f"It answers {viewer.status} by now.")
                    elif (landed := viewer.page.url) not in seen:  # A sign-in page may now lead to another.
                        seen.add(landed)
                        await _look(viewer, f"Look at {route(landed)} ({condition.name})", condition)
                except Error as error:
                    ledger.step(name, "unproven", cause(error))
                    ledger.fail("visual", steady(name), f"{name}: {cause(error)}", f"Make {route(url)} load directly.")
                viewer.watch.charge()


@asynccontextmanager
async def _under(browser: Browser, tab: Tab, condition: Condition) -> AsyncIterator[Tab]:
    if condition.locale:
        state = await tab.page.context.storage_state()
        async with await browser.new_context(
            locale=condition.locale, storage_state=state, accept_downloads=False
        ) as context:
            viewer = await Tab.open(context, Watch(tab.scene, context))
            await _set(viewer, condition)
            yield viewer
    else:
        await _set(tab, condition)
        yield tab
        await _set(tab, WIDE)


async def _set(tab: Tab, condition: Condition) -> None:
    await tab.page.set_viewport_size({"width": condition.width, "height": condition.height})
    await tab.page.emulate_media(
        media="print" if condition.printed else "screen", color_scheme="dark" if condition.dark else "light"
    )


async def _look(tab: Tab, name: str, condition: Condition) -> None:
    ledger, place = tab.scene.ledger, route(tab.page.url)
    faults = [] if await tab.draws() else [("blank", place, "the page is blank")]
    for kind, element, sentence in await tab.run(script("layout")):
        if kind != "image":
            faults.append((kind, element, sentence))
        elif not (tab.scene.fence.stops(element) or tab.watch.is_known(Fault("request", "", element))):
            source = ledger.clean(route(element), 100)
            faults.append((kind, source, f"the image {source} is broken"))
    sheets = [f for f in tab.watch.faults if f.resource == "stylesheet" and not tab.watch.is_known(f)]
    faults += [("styles", route(f.url), f"the stylesheet {route(f.url)} is missing") for f in sheets]
    shot = await tab.shoot(name, whole=True)
    ledger.counts["views_audited"] += 1
    ledger.step(name, "failed" if faults else "passed", "; ".join(sentence for _, _, sentence in faults), shot)
    for kind, element, sentence in faults:
        description = f"On {place} ({condition.name}, {condition.width}px), {sentence}."
        ledger.fail("visual", steady(f"{kind} {element}"), description, _FIXES[kind].format(element), shot=shot)
