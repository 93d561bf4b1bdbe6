"""Faults of load: many clients at once, and a backup among them."""

import json
import random
import time
import urllib.error
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from benchmarks.faults import services
from benchmarks.faults.instance import DEFAULT, SHARED, Instance, deployed, expect, new_database
from benchmarks.faults.load import Load, check_files, check_runs, repeating
from benchmarks.faults.services import wait_for

Figures = dict[str, object]
_PAGES = ("", "runs/", "trends/", "bugs/", "sessions/", "uploads/", "audit/", "shifts/", "runs.csv")


def crowd(set_up: str, rounds: int = 2) -> Figures:
    """In each round, eight clients send 10 of the same 20 new sessions, in their own order."""
    with deployed(set_up) as instance:
        load, web, chance = Load(instance), instance.browser(), random.Random(2)
        pages: list[tuple[str, int]] = []

        def browse() -> None:
            time.sleep(0.5)
            path = f"/p/default/{random.choice(_PAGES)}"
            try:
                with web.open(instance.url + path, timeout=120) as page:
                    pages.append((path, page.read() and page.status))
            except urllib.error.HTTPError as error:
                pages.append((path, error.code))

        with repeating(browse, browse, browse), ThreadPoolExecutor(8) as clients:
            for pool in (load.fresh(20) for _ in range(rounds)):
                list(clients.map(load.send, [chance.sample(pool, 10) for _ in range(8)]))
            load.settle()
        failed = Counter((path, status) for path, status in pages if status != 200)
        expect(
            set(load.statuses) == {202} and pages and not failed,
            f"Uploads: {load.statuses}. Of {len(pages)} pages, these failed: {dict(failed)}.\n{instance.logs()}",
        )
        jobs = json.loads(instance.run("dumpdata", "evaluations.job"))
        working = len({job["fields"]["process"] for job in jobs})
        return {"pages": len(pages), "processes that did jobs": working, **load.audit()}


def backup_under_load(set_up: str, times: int = 1) -> Figures:
    """Each backup is restored and finishes its waiting uploads. A last one is restored on both databases."""
    with deployed(set_up) as instance:
        load, taken = Load(instance), []
        load.send(load.fresh(20))
        load.settle()
        with repeating(*[lambda: load.is_short_of(2) and load.send(load.fresh(5))] * 2):
            for number in range(times):
                before, path = dict(load.accepted), instance.folder / f"{number}.tar.gz"
                made = json.loads(instance.run("backup", path, "--json"))
                expect(not made["lost"], f"The backup lacks {made['lost']}.")
                taken.append((path, before))
        figures = load.audit()
        instance.run("backup", last := instance.folder / "last.tar.gz")
        exported = instance.run("export", "--json")
        live = {run["id"]: run for run in json.loads(exported)}
        waiting = sum(_restore(instance, n, path, before, live) for n, (path, before) in enumerate(taken))
        for number in range(times, times + 2):
            with ExitStack() as stack:
                copy = _empty(instance, number, stack)
                copy.run("restore", last)
                expect(copy.run("export", "--json") == exported, "The exports differ.")
        return {"backups under load": times, "uploads waiting in them": waiting, **figures}


def _empty(instance: Instance, number: int, stack: ExitStack) -> Instance:
    (folder := instance.folder / f"copy-{number}").mkdir()
    if (DEFAULT, SHARED)[number % 2] == DEFAULT or services.missing():
        return Instance(folder)
    postgres = instance.servers.get("postgres") or stack.enter_context(services.postgres())
    return Instance(folder, DATABASE_URL=new_database(postgres))


def _restore(instance: Instance, number: int, path: object, before: dict[int, list[int]], live: dict[int, Any]) -> int:
    with ExitStack() as stack:
        copy = _empty(instance, number, stack)
        copy.run("restore", path)
        expect(all(run == live[run["id"]] for run in copy.export()), "A restored run differs from the live one.")

        def statuses() -> list[str]:
            return [job["fields"]["status"] for job in json.loads(copy.run("dumpdata", "evaluations.job"))]

        waiting = sum(status != "done" for status in statuses())
        with copy.process("worker").running():
            wait_for(lambda: not {"queued", "running"}.intersection(statuses()), "the restored jobs")
        expect(set(statuses()) == {"done"}, "A restored upload failed.")
        runs = copy.export()
        restored = {int(run["name"].removeprefix("session-")) for run in runs}
        check_runs(runs, restored.union(*before.values()))
        check_files(copy.home / "files")
        return waiting
