"""What is wrong with the page that is open: barriers that axe-core finds, and whatever overflows."""

from axe_playwright_python.base import AXE_SCRIPT

WIDE, TABLET, PHONE = 1200, 768, 375
_AXE = """async (options) => (await axe.run({ ...options, resultTypes: ["violations"] })).violations
  .flatMap(({ id, nodes }) => nodes.filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`))"""
# Past the screen's edge or a card's. A table may scroll sideways in its box, but only on a narrow screen.
_OVERFLOW = """(wide) => [document.documentElement, ...document.querySelectorAll(".card, .notice, .scroll, .board")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .filter((box) => wide || getComputedStyle(box).overflowX === "visible")
  .map((box) => `overflow of ${box.scrollWidth - box.clientWidth} px in ${box.cloneNode().outerHTML}`)"""
# Pages use the reader's font. A monospaced one is wider than any usual one, and much the same on every machine.
_SET_FONT = """(font) => document.documentElement.style.setProperty("--font", font)"""
_SETTLED = """(theme) => document.documentElement.dataset.theme === theme && [...document.querySelectorAll(".plot")]
  .every((plot) => Math.abs(plot.querySelector("svg")?.width.baseVal.value - plot.clientWidth) < 2)"""
# A theme changes only colours and a width only layout, so each later look runs just the rules that it can affect.
_LOOKS = (
    ("light", WIDE, {"rules": {"region": {"enabled": False}}}),  # Slow, and never serious.
    ("dark", WIDE, {"runOnly": ["color-contrast", "link-in-text-block"]}),
    ("dark", TABLET, None),
    ("dark", PHONE, {"runOnly": ["scrollable-region-focusable", "button-name", "link-name"]}),
)


def flaws(page):
    """Leaves the page blank, wide and light, ready for the next address."""
    page.evaluate(AXE_SCRIPT)  # Through the debugger, so the page's Content-Security-Policy stays in force.
    found = []
    for theme, width, options in _LOOKS:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=theme)
        page.wait_for_function(_SETTLED, arg=theme)
        barriers = [] if options is None else page.evaluate(_AXE, options)
        found += [f"{theme}, {width} px: {flaw}" for flaw in barriers + page.evaluate(_OVERFLOW, width == WIDE)]
        page.evaluate(_SET_FONT, "monospace")
        found += [f"in a wide font, {width} px: {flaw}" for flaw in page.evaluate(_OVERFLOW, width == WIDE)]
        page.evaluate(_SET_FONT, "")
    page.evaluate("() => document.body.replaceChildren()")  # Or its charts would be drawn twice more.
    page.set_viewport_size({"width": WIDE, "height": 900})
    page.emulate_media(color_scheme="light")
    return found
