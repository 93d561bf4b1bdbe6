"""Evalsite's side: the command, and the API with a token."""

import os
from datetime import datetime, time
from pathlib import Path
from typing import Any

from benchmarks import measuring, synthetic
from benchmarks.faults.instance import COMMAND, Instance
from benchmarks.mlflow.side import TOP, Answer, Run, Side
from benchmarks.setting_up import empty_instance

_PROJECT = "/api/v1/projects/default"


def _run(run: dict[str, Any]) -> Run:
    numbers = {"overall": run["overall"], **run.get("scores", {}), **run.get("metrics", {})}
    at = datetime.fromisoformat(run["occurred_at"])
    if at.time() == time(microsecond=1):  # So an export tells a time at midnight from a bare date.
        at = at.replace(microsecond=0)
    return Run(run["name"], at, numbers)


class Evalsite(Side):
    name, health = "Evalsite", "/healthz"

    def __init__(self, folder: Path) -> None:
        self._instance = instance = empty_instance(folder)
        self.folder, self.url, self.environment = folder, instance.url, instance.environment
        self.command = [*COMMAND, "serve", "--port", str(instance.port)]
        self.headers = {"Authorization": f"Bearer {instance.token}"}

    def load(self, count: int) -> float:
        synthetic.write_runs(self.folder / "runs", count)
        return self._ingest(self._instance, count)

    def load_elsewhere(self, count: int, name: str) -> float:
        return self._ingest(empty_instance(self.folder.with_name(name)), count)

    def load_cases(self, count: int) -> float:
        instance = empty_instance(self.folder.with_name("cases"))
        synthetic.write_cases(instance.folder / "cases", count)
        os.sync()
        return measuring.ingest(instance, instance.folder / "cases", count).seconds

    def _ingest(self, instance: Instance, count: int) -> float:
        os.sync()
        return measuring.ingest(instance, self.folder / "runs", count).seconds

    def trend(self) -> Answer:
        seconds, trend = self.fetch(f"{_PROJECT}/trend")
        return seconds, list(map(_run, trend["points"]))

    def best(self) -> Answer:
        seconds, page = self.fetch(f"{_PROJECT}/runs?sort=-overall&limit={TOP}")
        return seconds, list(map(_run, page["items"]))

    def everything(self) -> list[Run]:
        return list(map(_run, self._instance.export()))
