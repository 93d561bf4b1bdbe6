"""The memory and the time that it takes to store another tool's large files."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import measuring, tables
from benchmarks.setting_up import empty_instance

_SIZE, _MOST_MEMORY = 200e6, 300e6
_HEAD = {"status": "success", "eval": {"eval_id": "e", "run_id": "r", "task": "t", "task_id": "t", "dataset": {}}}
_WORDS = "the a reply table source count finding of was not and then wrote checked every row".split()  # noqa: SIM905


def _text(chance: Random, size: int) -> str:
    return " ".join(chance.choices(_WORDS, k=size // 5))


def _samples(count: int, size: int) -> Iterator[dict[str, Any]]:
    """Yield samples of about this size, most of it in events. One in five fails."""
    chance = Random(1)
    for number in range(count):
        yield {
            "id": number,
            "input": _text(chance, 200),
            "output": {"completion": _text(chance, min(size // 10, 4000))},
            "scores": {"match": {"value": "C" if number % 5 else "I"}},
            "events": [{"event": "model", "text": _text(chance, 1000)} for _ in range(size // 1000)],
        }


def _json_log(path: Path, count: int, size: int) -> None:
    with path.open("w") as log:
        log.write(f'{json.dumps(_HEAD)[:-1]}, "samples": [')
        for number, sample in enumerate(_samples(count, size)):
            log.write(("," if number else "") + json.dumps(sample, indent=1))
        log.write("]}")


def _zipped_log(path: Path, count: int, size: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", json.dumps(_HEAD))
        for sample in _samples(count, size):
            log.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))


def _transcript(path: Path, count: int, size: int) -> None:
    chance = Random(1)
    with path.open("w") as transcript:
        for number in range(count):
            message = {"id": str(number), "usage": {"output_tokens": 9}, "content": _text(chance, size)}
            record = {"parentUuid": None, "sessionId": "s", "type": "assistant", "message": message}
            transcript.write(json.dumps(record | {"timestamp": "2026-03-01T10:00:00Z"}) + "\n")


def _store(name: str, write: Callable[[Path, int, int], None], count: int, size: int) -> tuple[measuring.Ingest, int]:
    """Return what storing a new file took, and its size."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        # A child's peak starts at its parent's, so this process must never hold a large file.
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write, path, count, size).result()
        runs = 0 if write is _transcript else count
        return measuring.ingest(empty_instance(Path(scratch, "instance")), path, runs), path.stat().st_size


def main() -> None:
    tables.head("File", "Size on disk", "Time", "Peak memory", f"≤ {tables.megabytes(_MOST_MEMORY)}")
    for title, name, write, count in (
        ("Inspect log, 5,000 samples", "log.json", _json_log, 5000),
        ("Inspect log, 4 samples", "log.json", _json_log, 4),
        ("Inspect .eval, 5,000 samples", "log.eval", _zipped_log, 5000),
        ("Claude Code transcript", "session.jsonl", _transcript, 50_000),
    ):
        took, size = _store(name, write, count, int(_SIZE / count))
        figures = (tables.megabytes(size), tables.duration(took.seconds), tables.megabytes(took.peak))
        tables.row(title, *figures, tables.verdict(took.peak <= _MOST_MEMORY))
    tables.head("Cases", "Time", "Ratio", "Target", "")
    few, many = (_store("log.json", _json_log, count, 1000)[0].seconds for count in (2000, 20_000))
    tables.row("2,000 → 20,000", f"{tables.duration(few)} → {tables.duration(many)}", *tables.at_most(many / few, 12))
