"""Run by MLflow's own interpreter: logs a file of runs straight to a store, and prints the id and the seconds."""

import json
import sys
import time
from pathlib import Path

from mlflow import MlflowClient  # type: ignore[import-not-found]
from mlflow.entities import Metric  # type: ignore[import-not-found]


def main(uri: str, file: str) -> None:
    runs = json.loads(Path(file).read_text())
    client = MlflowClient(uri)
    experiment = client.create_experiment("synthetic")
    started = time.perf_counter()
    for done, (name, at, numbers) in enumerate(runs, 1):
        run = client.create_run(experiment, start_time=at, run_name=name).info.run_id
        client.log_batch(run, metrics=[Metric(key, value, at, 0) for key, value in numbers.items()])
        client.set_terminated(run, end_time=at)
        if done % 1000 == 0:
            print(f"... {done:,} runs in {time.perf_counter() - started:.0f} s", file=sys.stderr, flush=True)
    print(json.dumps([experiment, time.perf_counter() - started]))


if __name__ == "__main__":
    main(*sys.argv[1:])
