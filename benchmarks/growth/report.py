"""Measures a small project and a large one, and prints how the costs grow."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from statistics import median
from typing import NamedTuple

from benchmarks import measuring
from benchmarks.faults import services
from benchmarks.faults.instance import new_database
from benchmarks.growth import pages
from benchmarks.growth.browsing import PEOPLE, THINK_SECONDS, browsing
from benchmarks.growth.site import Site, SuiteSite, webhook
from benchmarks.setting_up import count, parser_for, workspace
from benchmarks.tables import at_most, duration, head, megabytes, note, percentile, row, times, verdict

_UPLOADS = 7
_ABOUT_AS_LONG = 1.5
_PAGE_GROWTH, _COLD_GROWTH, _OVER_WARM = 3, 2, 3
_WARM_SECONDS = 0.2
Paths = dict[Site, dict[str, str]]


class Views(NamedTuple):
    """The seconds of a page's warm view, and of its first after each event."""

    warm: float
    restarted: float
    edited: float
    merged: float | None  # None where there are no two bugs to merge.
    uploaded: float


def _grown(work: str, show: Callable[[float], str], small: float, large: float, most: float | None = None) -> None:
    against = at_most(large / small, most) if most else (times(large / small), "none", "")
    row(work, show(small), show(large), *against)


def _ingests(small: Site, large: Site) -> None:
    for kind in ("skills", "runs") if small.skills else ("runs",):
        note(f"Ingesting {kind}")
        few, many = small.ingest(kind), large.ingest(kind)
        _grown(f"Ingest of the {kind}, time", duration, few.seconds, many.seconds, 12)
        _grown(f"Ingest of the {kind}, peak memory", megabytes, few.peak, many.peak, 2)


def _view_each(site: Site, paths: Iterable[str]) -> None:
    for path in paths:
        try:
            site.view(path)
        except OSError as error:  # The tables will report it.
            note(f"{path}: {error}")


def _servers(small: Site, large: Site, paths: Paths) -> None:
    for site in (small, large):
        site.restart()
    _grown("Server's idle memory after a start", megabytes, small.idle_memory(), large.idle_memory())
    for site in (small, large):
        _view_each(site, paths[site].values())
        site.upload_one()
    _grown("Server's idle memory after every page", megabytes, small.idle_memory(), large.idle_memory())
    few, many = zip(*((small.upload_one(), large.upload_one()) for _ in range(_UPLOADS)), strict=True)
    _grown("One more upload", duration, median(few), median(many), _ABOUT_AS_LONG)


def _warm(site: Site, path: str, repeats: int) -> float:
    """A quick page is noisier, and cheap to view more often."""
    seconds: list[float] = []
    while len(seconds) < repeats or sum(seconds) < _WARM_SECONDS:
        seconds.append(site.view(path))
    return median(seconds)


def _page(site: Site, path: str, repeats: int) -> Views:
    site.restart()
    restarted = site.view(path)
    site.finish_jobs()
    warm = _warm(site, path, repeats)
    site.edit_one()
    edited = site.view(path)
    site.finish_jobs()
    merged = site.view(path) if site.merge_two() else None
    site.upload_one()
    return Views(warm, restarted, edited, merged, site.view(path))


def _pages(paths: Paths, only: str, repeats: int) -> None:
    head(
        "Page",
        f"Warm, grows ≤ {times(_PAGE_GROWTH)}",
        f"After a restart, grows ≤ {times(_COLD_GROWTH)}",
        *(f"After {change}, ≤ {times(_OVER_WARM)} warm" for change in ("an edit", "a merge", "an upload")),
    )
    for name in next(iter(paths.values())):
        if only.lower() not in name.lower():
            continue
        try:
            few, many = (_page(site, its[name], repeats) for site, its in paths.items())
        except OSError as error:
            row(name, error, "", "", "", verdict(False))
            continue
        row(
            name,
            f"{duration(few.warm)} → {_against(many.warm, few.warm, _PAGE_GROWTH)}",
            f"{duration(few.restarted)} → {_against(many.restarted, few.restarted, _COLD_GROWTH)}",
            _against(many.edited, many.warm, _OVER_WARM),
            "too few bugs" if many.merged is None else _against(many.merged, many.warm, _OVER_WARM),
            _against(many.uploaded, many.warm, _OVER_WARM),
        )


def _against(seconds: float, base: float, most: float) -> str:
    missed = "" if seconds / base <= most else f" {verdict(False)}"
    return f"{duration(seconds)} ({times(seconds / base)}){missed}"


def _crowd(site: Site, paths: dict[str, str], more: int) -> None:
    folder, read = site.write_more(more), [paths[name] for name in pages.MAIN]
    _view_each(site, read)  # The server has just restarted, which one in use would not have.
    with browsing(site.view, read) as views:
        ingest = measuring.ingest(site.instance, folder, more)
    head("People", "Pause", "During", "Pages", "Median", "95th percentile", "Errors", "No error")
    spread = [duration(median(views.seconds)), duration(percentile(views.seconds, 95))] if views.seconds else ["", ""]
    row(
        PEOPLE,
        "{} to {} s".format(*THINK_SECONDS),
        f"{more:,} more runs in {duration(ingest.seconds)}",
        len(views.seconds) + len(views.errors),
        *spread,
        len(views.errors),
        verdict(bool(views.seconds) and not views.errors),
    )
    for error in sorted(set(views.errors)):
        note(error)


def _options(arguments: list[str]) -> Namespace:
    parser = parser_for("growth", __doc__)
    for name, default in (("runs", 10_000), ("skills", 200)):
        about = "in the small project; the large has ten times as many (default: %(default)s)"
        parser.add_argument(f"--{name}", type=count, default=default, help=about)
    parser.add_argument("--repeats", type=count, default=3, help="least warm views of a page (default: %(default)s)")
    parser.add_argument("--pages", metavar="TEXT", default="", help="time only the pages with this in their names")
    parser.add_argument("--cases", action="store_true", help="one suite's results in place of reflections and skills")
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL that it starts, in place of SQLite")
    options = parser.parse_args(arguments)
    if options.runs < 10:
        parser.error("--runs must be at least 10, so that every page has something to show.")
    return options


def main(arguments: list[str]) -> None:
    options = _options(arguments)
    with workspace("growth", options.keep) as folder, webhook() as hook, ExitStack() as stack:
        postgres = stack.enter_context(services.postgres()) if options.postgres else None
        note("Writing the files")
        kind, skills = (SuiteSite, 0) if options.cases else (Site, options.skills)
        small, large = (
            kind(folder / name, options.runs * size, skills * size, hook, new_database(postgres) if postgres else "")
            for name, size in (("small", 1), ("large", 10))
        )
        head("Work", *(f"{s.runs:,} runs, {s.skills:,} skills" for s in (small, large)), "Grew", "Target", "Result")
        _ingests(small, large)
        paths = {}
        for site in (small, large):
            stack.enter_context(site.serving())
            site.listen_for_alerts()
            paths[site] = pages.suite_paths() if options.cases else pages.paths(pages.furnish(site))
        _servers(small, large, paths)
        _pages(paths, options.pages, options.repeats)
        if not options.cases:
            _crowd(large, paths[large], options.runs)
