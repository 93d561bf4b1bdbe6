"""Sentence embeddings from all-MiniLM-L6-v2, through ONNX. Needs the `minilm` extra."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dashboards.analysis.text.similarity import Method

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")


def is_in(folder: Path) -> bool:
    return all((folder / name).is_file() for name in FILES)


def download(folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    for name in FILES:
        hf_hub_download(REPOSITORY, name, local_dir=folder)


@cache
def method(folder: Path) -> Method:
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / FILES[0])).compile()
    model = onnxruntime.InferenceSession(str(folder / FILES[1]), providers=["CPUExecutionProvider"])

    @lru_cache(maxsize=10_000)
    def embed(text: str) -> Any:
        tokens = np.array([tokenizer.encode(text, padding=None).ids[:256]], dtype=np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        mean = model.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def vectors(texts: Sequence[str]) -> list[Any]:
        return [np.stack([embed(text) for text in texts])]

    return Method("MiniLM", vectors, 0.6, has_hubs=True)
