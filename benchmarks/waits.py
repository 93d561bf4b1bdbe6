"""What one person waits for. Each figure is set against another from the same run, so the machine's speed cancels."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks import measuring, synthetic
from benchmarks.faults.instance import Instance
from benchmarks.setting_up import empty_instance, workspace
from benchmarks.tables import at_most, duration, head, row
from evaluations.evaluators.sprint.browser import chromium

_REPEATS = 5
_AS_FAST = 1.2
_ROWS = 10_000
# What is drawn last on each page. Versions has a chart only where runs have a cost.
_DRAWN = {"Overview": ".plot .scatterlayer .point", "Trends": ".plot .scatterlayer .point", "Versions": "#grid"}


def _timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def _pair(work: str, seconds: float, other: str, base: float, most: float) -> None:
    row(work, duration(seconds), f"{other}: {duration(base)}", *at_most(seconds / base, most))


def _first_start(folder: Path, *flags: str) -> float:
    """From the launch, with no home yet, to the first page after the first account is made."""
    folder.mkdir()
    instance, started = Instance(folder, EVALSITE_JOB_LEASE_SECONDS=""), time.perf_counter()
    with instance.process("serve", "--port", str(instance.port), *flags).running():
        instance.browser()
        return time.perf_counter() - started


def _starts(folder: Path) -> None:
    starts = [(_first_start(folder / f"demo{n}", "--demo"), _first_start(folder / f"plain{n}")) for n in range(3)]
    demo, plain = map(median, zip(*starts, strict=True))
    _pair("First start with the demo, to the first page", demo, "Without it", plain, _AS_FAST)


def _six_runs(folder: Path) -> Instance:
    """Three cases on each of two commits."""
    instance = empty_instance(folder)
    for index in range(6):
        synthetic.write_runs(folder / str(index), 1, index)
        instance.run("ingest", folder / str(index), "--case", f"case-{index % 3}", "--label", f"commit=c{index // 3}")
    return instance


def _commands(instance: Instance) -> None:
    first_bugs = _timed(instance.run, "bugs")
    rounds = [[_timed(instance.run, name) for name in ("export", "trend", "bugs")] for _ in range(_REPEATS)]
    export, trend, bugs = map(median, zip(*rounds, strict=True))
    for work, seconds in (("`trend`", trend), ("`bugs`", bugs), ("`bugs`, first after an ingest,", first_bugs)):
        _pair(f"{work} on six runs", seconds, "`export`", export, 1.5)


def _import(folder: Path) -> None:
    source, target = empty_instance(folder / "source"), empty_instance(folder / "target")
    synthetic.write_runs(folder / "runs", _ROWS)
    ingest = measuring.ingest(source, folder / "runs", _ROWS).seconds
    (folder / "export.json").write_text(source.run("export", "--json"), "utf-8")
    imported = measuring.ingest(target, folder / "export.json", _ROWS).seconds
    _pair(f"Importing an export of {_ROWS:,} runs", imported, "Their ingest", ingest, 1)


def _first_bugs_page(folder: Path, wordings: int) -> float:
    """Just after a start, while the job that compares the wordings is running."""
    instance = empty_instance(folder)
    synthetic.write_wordings(folder / "runs", wordings)
    instance.run("ingest", folder / "runs")
    with instance.processes[0].running():
        browser = instance.browser()
        return _timed(lambda: browser.open(f"{instance.url}/p/default/bugs/").read())


def _click(page: Page, url: str, name: str) -> float:
    page.goto(f"{url}/p/default/settings/")
    page.wait_for_timeout(1000)  # A person reads a page before they click.
    started = time.perf_counter()
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_function("drawn => document.querySelector(drawn) !== null", arg=_DRAWN[name])
    return time.perf_counter() - started


def _clicks(instance: Instance) -> None:
    instance.run("shell", "--command", "User.objects.create_superuser('admin', password='a long phrase')")
    head("From a click to the drawn page, with six runs", "Cold", "Warm")
    with sync_playwright() as playwright:
        for name in _DRAWN:
            with (
                instance.processes[0].running(),
                playwright.chromium.launch(executable_path=chromium.find()) as browser,
            ):
                page = browser.new_page(bypass_csp=True)
                page.goto(f"{instance.url}/p/default/settings/")
                page.get_by_label("Username").fill("admin")
                page.get_by_label("Password").fill("a long phrase")
                page.get_by_role("button", name="Sign in").click()
                cold, *warm = (_click(page, instance.url, name) for _ in range(1 + _REPEATS))
                row(name, duration(cold), duration(median(warm)))


def main() -> None:
    with workspace("waits", None) as folder:
        head("Work", "Takes", "Against", "Ratio", "Target", "Result")
        _starts(folder)
        _commands(six_runs := _six_runs(folder / "six"))
        _import(folder)
        few, many = (_first_bugs_page(folder / f"bugs{count}", count) for count in (500, 5000))
        _pair("The first Bugs page with 5,000 wordings", many, "With 500", few, 2)
        _clicks(six_runs)
