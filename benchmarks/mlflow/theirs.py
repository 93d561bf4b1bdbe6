"""MLflow's side: its own virtual environment, its direct store, and its REST API."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks import synthetic
from benchmarks.faults.instance import expect
from benchmarks.faults.services import free_port
from benchmarks.mlflow.side import TOP, Answer, Run, Side
from benchmarks.tables import note

VERSION = "3.18.0"
_LARGEST_PAGE = 50_000
# Both of its telemetry switches, and the model catalogue that it would fetch from GitHub.
_OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "MLFLOW_MODEL_CATALOG_URI": ""}


def install(venv: Path) -> None:
    if any(venv.glob(f"lib/*/site-packages/mlflow-{VERSION}.dist-info")) and (venv / "bin/mlflow").exists():
        return
    note(f"Installing MLflow {VERSION} into {venv}")
    pip = [f"{venv}/bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", f"mlflow=={VERSION}"]
    for command in ([sys.executable, "-m", "venv", str(venv)], pip):
        if subprocess.call(command, stdout=sys.stderr):
            sys.exit(f"MLflow could not be installed into {venv}. Mend the fault above, or give another --venv.")


def _run(run: dict[str, Any]) -> Run:
    at = datetime.fromtimestamp(int(run["info"]["start_time"]) / 1000, UTC)
    return Run(run["info"]["run_name"], at, {metric["key"]: metric["value"] for metric in run["data"]["metrics"]})


class MLflow(Side):
    name, health = f"MLflow {VERSION}", "/health"

    def __init__(self, folder: Path, venv: Path) -> None:
        folder.mkdir()
        port, self._programs, self._database = free_port(), venv / "bin", folder / "mlflow.db"
        self.folder, self.url, self._uri = folder, f"http://127.0.0.1:{port}", f"sqlite:///{self._database}"
        # Nothing is inherited, so no setting of the caller's can point it at another host.
        self.environment = {"PATH": f"{self._programs}:{os.defpath}", "HOME": str(folder), "TMPDIR": str(folder)}
        self.environment |= _OFFLINE
        self.command = [f"{self._programs}/mlflow", "server", "--backend-store-uri", self._uri]
        self.command += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]

    def load(self, count: int) -> float:
        file, runs = self.folder / "runs.json", map(synthetic.values, range(count))
        file.write_text(json.dumps([(name, int(at.timestamp()) * 1000, numbers) for name, at, numbers in runs]))
        os.sync()
        command = [f"{self._programs}/python", str(Path(__file__).with_name("load.py")), self._uri, str(file)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        expect(done.returncode == 0, "MLflow could not log the runs.")
        self._experiment, seconds = json.loads(done.stdout.splitlines()[-1])
        with closing(sqlite3.connect(self._database)) as database:
            database.execute("ANALYZE")
        return float(seconds)

    def _search(self, order: str, size: int, token: str = "") -> tuple[float, list[Run], str]:
        body = {"experiment_ids": [self._experiment], "order_by": [order], "max_results": size, "page_token": token}
        seconds, page = self.fetch("/api/2.0/mlflow/runs/search", body)
        return seconds, list(map(_run, page.get("runs", ()))), page.get("next_page_token", "")

    def trend(self) -> Answer:
        total, runs, token = 0.0, [], ""
        while True:
            seconds, page, token = self._search("attributes.start_time ASC", _LARGEST_PAGE, token)
            total += seconds
            runs += page
            if not token:
                return total, runs

    def best(self) -> Answer:
        return self._search("metrics.overall DESC", TOP)[:2]
