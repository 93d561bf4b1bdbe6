"""Samples on disk, by what was asked and of whom. A cache that cannot be used is only slower."""

import json
import logging
import os
import tempfile
from pathlib import Path
from typing import Any

from evaluations.core.report import Score, fingerprint
from evaluations.judges.model.config import Config
from evaluations.judges.model.prompts.prompt import VERSION, Prompt
from evaluations.judges.model.replies.sample import Sample

logger = logging.getLogger(__name__)


def entry(folder: Path, prompt: Prompt, config: Config, number: int) -> Path:
    asked = [VERSION, prompt.instructions, prompt.data, config.provider, config.base_url, config.model, number]
    return folder / f"{fingerprint(asked)}.json"


def load(path: Path) -> Sample | None:
    try:
        stored = json.loads(path.read_bytes())
        sample = stored["sample"]
        return _sample(sample) if stored["checksum"] == fingerprint(sample) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def store(path: Path, sample: Sample) -> None:
    data = {
        "scores": {key: [score.value, score.evidence] for key, score in sample.scores.items()},
        "dropped": sample.dropped,
        "tokens": [sample.input_tokens, sample.output_tokens],
        "invented": list(sample.invented),
    }
    try:
        _write_atomically(path, json.dumps({"sample": data, "checksum": fingerprint(data)}))
    except OSError as error:
        logger.warning("The model's answer could not be cached in %s: %s.", path.parent, error.strerror)


def _sample(data: dict[str, Any]) -> Sample:
    input_tokens, output_tokens = data["tokens"]
    scores = {key: Score(*score) for key, score in data["scores"].items()}
    return Sample(scores, data["dropped"], input_tokens, output_tokens, cached=True, invented=tuple(data["invented"]))


def _write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as stream:
            stream.write(text)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
