"""Reads an Inspect log: a .json file, or a .eval file, which is a zip of JSON files."""

import io
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from evaluations.core import limits
from evaluations.core.errors import Refusal
from evaluations.core.files import File, natural
from evaluations.readers.results.cases import Case, Check, Results, Total, mean, sum_of, text_from
from evaluations.readers.results.shapes import Date, Number, Shape, Text, number_from
from evaluations.readers.results.stream import document

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

# As Inspect turns them into numbers: correct, partial, incorrect and no answer.
_WORDS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "YES": 1.0, "TRUE": 1.0, "NO": 0.0, "FALSE": 0.0}
_UNUSED = ("events", "events_data", "transcript", "messages", "attachments", "store", "reductions", "sample_ids")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)


class Score(Shape):
    value: Any = None
    explanation: Text = ""


class Usage(Shape):
    total_tokens: Number = None
    total_cost: Number = None


class Message(Shape):
    content: Any = None


class Choice(Shape):
    message: Message = Message()


class Output(Shape):
    completion: Any = None
    choices: list[Choice] = []


class Error(Shape):
    message: Text = ""


class Sample(Shape):
    id: Text
    epoch: Number = 1
    input: Any = None
    target: Any = None
    output: Output = Output()
    scores: dict[str, Score] = {}
    model_usage: dict[str, Usage] = {}
    total_time: Number = None
    error: Error = Error()


class Metric(Shape):
    value: Number = None


class Scorer(Shape):
    name: Text = ""
    scorer: Text = ""
    reducer: Text = ""
    metrics: dict[str, Metric] = {}


class Totals(Shape):
    total_samples: Number = None
    scores: list[Scorer] = []


class Spec(Shape):
    task: Text
    task_id: Text = ""
    eval_id: Text = ""
    created: Date = None
    model: Text = ""


class Log(Shape):
    eval: Spec
    status: Text = "started"
    results: Totals = Totals()
    error: Error = Error()


def read(file: File) -> Results:
    results = Results("inspect")
    take = results.reading(_case, "Sample")
    if is_zip(file):
        with members(file) as files:
            header = files.get("header.json") or files.get("_journal/start.json")
            if header is None:
                raise Refusal("It has no header.json, so it is not a whole Inspect log.")
            log = Log.read(document(header, unused=_UNUSED))
            for name in sorted(files, key=natural):
                if name.startswith("samples/"):
                    take(document(files[name], unused=_UNUSED))
    else:
        log = Log.read(document(file, {("samples",): take}, _UNUSED))
    results.suite, results.version, results.date = log.eval.task, log.eval.eval_id or log.eval.task_id, log.eval.created
    results.labels = {"model": log.eval.model}
    if log.status != "success":
        results.notes.append(f"Its status is “{log.status}”, so it may lack samples. {log.error.message}".strip())
    results.totals = list(_totals(log, results))
    return results


def is_zip(file: File) -> bool:
    with file.open() as stream:
        return stream.read(2) == b"PK"


@contextmanager
def members(file: File) -> Iterator[dict[str, File]]:
    """Give the files in a .eval log, by path. Of two with one path, the later stands."""
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            listed = [info for info in archive.infolist() if not info.is_dir()]
            limits.FILES.check(len(listed))
            limits.RESULT_BYTES.check(sum(info.file_size for info in listed))
            if any(info.compress_type not in _METHODS or info.flag_bits & 1 for info in listed):
                raise Refusal("It is encrypted, or compressed in a way that Inspect does not use.")
            yield {i.filename: File(i.filename, i.file_size, None, partial(_open, archive, i)) for i in listed}
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, NotImplementedError, ValueError) as error:
        raise Refusal("The log is damaged or cut off. If Inspect is still writing it, send it afterwards.") from error


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    return io.BufferedReader(archive.open(info))  # type: ignore[type-var]


def _case(entry: Any) -> Case:
    sample = Sample.read(entry)
    checks = []
    for scorer, score in sample.scores.items():
        parts = score.value if isinstance(score.value, dict) else {"": score.value}
        for part, value in parts.items():
            checks.append(_check(f"{scorer}/{part}" if part else scorer, value, score.explanation))
    reply = sample.output.completion or next((choice.message.content for choice in sample.output.choices), None)
    usages = sample.model_usage.values()
    return Case(
        name=sample.id,
        checks=checks,
        score=mean([check.score for check in checks if check.counts and check.score is not None]),
        trial=str(sample.epoch),
        texts={
            "input": _words_in(sample.input),
            "output": _words_in(reply),
            "expected": sample.target,
            "error": sample.error.message,
        },
        metrics={
            "total_tokens": sum_of(*(usage.total_tokens for usage in usages)),
            "cost_usd": sum_of(*(usage.total_cost for usage in usages)),
            "duration_seconds": sample.total_time,
        },
    )


def _check(name: str, value: Any, explanation: str) -> Check:
    number = _WORDS.get(value.upper(), number_from(value)) if isinstance(value, str) else number_from(value)
    if number is not None and 0 <= number <= 1:
        return Check(name, number == 1, explanation, number)
    if value is None or value != value:  # Inspect writes NaN for a sample that a scorer could not judge.
        return Check(name, None, explanation)
    remark = f"Its value, {text_from(value, 200) or 'empty'}, is not a score from 0 to 1. {explanation}"
    return Check(name, None, remark, number, counts=False)


def _words_in(content: Any, depth: int = 3) -> Any:
    """Return the text of a list of messages, or of a message's parts."""
    if not isinstance(content, list) or not depth:
        return content
    texts = []
    for part in content:
        inner = part.get("text") or part.get("content") if isinstance(part, dict) else part
        texts.append(text_from(_words_in(inner, depth - 1)))
    return "\n\n".join(filter(None, texts))


def _totals(log: Log, results: Results) -> Iterator[Total]:
    if log.status == "success":
        yield Total("The number of samples", log.results.total_samples, results.count + results.left_out)
    epochs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in results:
        for check in case.checks:
            if check.score is not None:
                epochs[check.name][case.name].append(check.score)
    for scorer in log.results.scores:
        by_sample = epochs.get(scorer.name) or epochs.get(f"{scorer.scorer}/{scorer.name}") or {}
        found = mean([sum(scores) / len(scores) for scores in by_sample.values()])
        for name in ("accuracy", "mean"):
            if name in scorer.metrics and scorer.reducer in ("", "mean"):
                yield Total(f"The {name} of {scorer.name}", scorer.metrics[name].value, found)
