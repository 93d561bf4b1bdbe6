"""Reads one iteration of a skill-creator workspace. Models write these files, so their layout varies."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evaluations.core.errors import Refusal
from evaluations.core.files import File, join, natural
from evaluations.readers import loose_json
from evaluations.readers.fields import values
from evaluations.readers.fields.basics import first
from evaluations.readers.results.cases import Case, Check, Results, Total, mean, text_from
from evaluations.readers.results.kinds import ARM, BENCHMARK, GRADING, METADATA, PREFIXED, TIMING, arm_in
from evaluations.readers.results.shapes import date_from, inner, number_from, objects
from evaluations.text.decoding import decode
from evaluations.text.slugs import slug

_TRIAL = re.compile(r"run[-_]?(\d+)", re.I)
_ARM_FIELDS = ("configuration", "config", "run_type", "variant", "condition")
_ROW_LISTS = ("runs", "evals", "results", "per_eval", "per_case", "by_eval", "by_case", "cases")
_CHECK_LISTS = ("expectations", "assertion_results", "assertion_details", "assertions")


class _Key(NamedTuple):
    case: str
    arm: str
    trial: str


@dataclass
class _Trial:
    """What the files say of one trial. Its own files come before its row in the benchmark."""

    sources: list[dict[str, Any]] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # All that a benchmark may call its case.
    prompt: Any = None
    run_number: str = ""  # That of its row, once it has one.
    described: frozenset[str] = frozenset()  # The name and the id that its metadata gives.


def read(files: Mapping[str, File]) -> Results:
    """Read an iteration's files, given by their paths from its folder."""
    results = Results("skill-creator")
    data: dict[str, dict[str, Any]] = {}
    paths = {path: PREFIXED.sub(r"\1/\2", path) for path in sorted(files, key=natural)}
    for path, in_folders in paths.items():
        try:
            data[in_folders.lower()] = _object_in(files[path])
        except Refusal as refusal:
            results.leave_out(f"{path} was left out. {refusal}")
    trials: dict[_Key, _Trial] = {}
    for path in paths.values():
        if path.lower().rpartition("/")[2] == GRADING and path.lower() in data:
            _add_grading(trials, path.split("/")[:-1], data)
    benchmark = data.get(BENCHMARK, {})
    for row in _rows(benchmark):
        _add_row(trials, row)
    for key, trial in trials.items():
        results.add(_case(key, trial))
    described = benchmark | inner(benchmark, "metadata")
    named = text_from(described.get("skill_name"))
    results.suite = "" if named.startswith("<") else named  # The template's placeholder is often left in.
    results.date = date_from(first(described, "timestamp", "generated_at", "date"))
    model = text_from(first(described, "executor_model", "model"))
    results.labels = {"model": "" if model.startswith("<") else model}
    results.totals = list(_totals(benchmark, results))
    return results


def _object_in(file: File) -> dict[str, Any]:
    fragment = next(loose_json.fragments(decode(file.read())), None)
    if fragment and fragment.refusal:
        raise fragment.refusal
    found = values.plain(fragment.value) if fragment else None
    if isinstance(found, list) and file.name.lower().endswith(GRADING):
        return {"expectations": found}
    if not isinstance(found, dict):
        raise Refusal("It holds no JSON object.")
    return found


def _add_grading(trials: dict[_Key, _Trial], folders: list[str], data: dict[str, dict[str, Any]]) -> None:
    def nearest(name: str) -> dict[str, Any]:
        paths = [
            "/".join([*folders[:depth], name]).lower() for depth in range(len(folders), min(len(folders), 1) - 1, -1)
        ]
        return next((data[path] for path in paths if path in data), {})

    grading, metadata = nearest(GRADING), nearest(METADATA)
    arm, trial, parts = "", "", []
    for folder in folders:
        if numbered := _TRIAL.fullmatch(folder):
            trial = numbered[1].lstrip("0") or "0"
        elif arm_in(folder) and (not arm or ARM.fullmatch(folder)):
            arm = arm_in(folder)
            parts.append(ARM.sub("", folder).strip("-_ "))
        elif folder.lower() not in ("outputs", "runs"):
            parts.append(folder)
    parts = [part for part in parts if part]
    arm = arm or (parts.pop() if len(parts) > 1 else arm_in(text_from(first(grading, *_ARM_FIELDS))))
    names = _names_in(metadata) | _names_in(grading) | {slug(part) for part in parts}
    for numbered_folder in filter(None, (re.fullmatch(r"eval[-_]?(\d+)[-_]?(.*)", part) for part in parts)):
        names |= {f"#{int(numbered_folder[1][:9])}", slug(numbered_folder[2])} - {""}
    case = "/".join(parts) or text_from(first(grading | metadata, "eval_name", "eval_id")) or "its case"
    described = frozenset(_names_in(metadata))
    # People copy a case into the layout that the tool's scripts expect, and leave the first one there.
    for key, known in trials.items() if described else ():
        is_alike = (key.arm, known.described) == (arm, described) and key.case != case
        if is_alike and first(known.sources[0], *_CHECK_LISTS) == first(grading, *_CHECK_LISTS):
            return
    new = _Trial(names=names, prompt=metadata.get("prompt"), described=described)
    trials.setdefault(_Key(case, arm, trial), new).sources += [grading, nearest(TIMING)]


def _names_in(data: dict[str, Any]) -> set[str]:
    name, number = text_from(first(data, "eval_name", "name")), text_from(first(data, "eval_id", "case_id", "id"))
    return {slug(name), f"#{number}" if number.isdecimal() else slug(number)} - {""}


def _rows(holder: dict[str, Any], arm: str = "") -> Iterator[dict[str, Any]]:
    """Yield a row for each trial that a benchmark lists, whether by run, by case or by arm."""
    for name in _ROW_LISTS:
        for entry in objects(holder.get(name)):
            arms = [key for key, value in entry.items() if isinstance(value, dict) and ARM.fullmatch(key)]
            for key in arms:
                yield {**entry, **entry[key], "configuration": key}
            if not arms:
                yield entry | ({"configuration": arm, "within": ARM.sub("", arm).strip("-_ ")} if arm else {})
    by_arm = holder | {text_from(entry.get("name")): entry for entry in objects(holder.get("configurations"))}
    for key, part in by_arm.items():
        if not arm and arm_in(key) and isinstance(part, dict):
            yield from _rows(part, key)


def _add_row(trials: dict[_Key, _Trial], row: dict[str, Any]) -> None:
    """Add a benchmark's row to the trial that it tells of, so that each case counts once."""
    stated_arm = text_from(first(row, *_ARM_FIELDS))
    arm, number = arm_in(stated_arm) or stated_arm, _run_number(row)
    names, within = _names_in(row), text_from(row.get("within"))  # Such as the model of "gemini_with_skill".
    candidates = {key: trial for key, trial in trials.items() if not within or slug(within) in trial.names}
    # A name is surer than a number, which some count from 0 and some from 1.
    for wanted in ({name for name in names if not name.startswith("#")}, names):
        same_case = [key for key, trial in candidates.items() if trial.names & wanted]
        if same_case:
            break
    name = text_from(first(row, "eval_name", "name", "eval_id", "case_id", "id"))
    if not name:
        return
    case = same_case[0].case if same_case else join(within, f"eval-{name}" if name.isdecimal() else name)
    # A folder with no run-N in it is whichever run the benchmark lists for it first.
    unnumbered = trials.get(_Key(case, arm, ""))
    is_that_one = unnumbered and unnumbered.run_number in ("", number)
    new = _Trial(names=names | ({slug(within)} if within else set()))
    trial = trials.setdefault(_Key(case, arm, "" if is_that_one else number), new)
    trial.sources.append(row)
    trial.run_number = number


def _run_number(row: dict[str, Any]) -> str:
    index = row.get("run_index")
    return str(index + 1) if type(index) is int else text_from(row.get("run_number")).lstrip("0") or "1"


def _case(key: _Key, trial: _Trial) -> Case:
    lists = [objects(first(source, *_CHECK_LISTS)) for source in trial.sources]
    checks = []
    for entry in next(filter(None, lists), []):
        name = text_from(first(entry, "text", "name", "assertion", "expectation", "description", "id"))
        checks.append(Check(name, _verdict(entry.get("passed")), text_from(first(entry, "evidence", "reason"))))
    flat = [s | inner(s, "timing") | inner(s, "summary") | inner(s, "result") for s in trial.sources]

    def stated(*names: str) -> Any:
        numbers = [number_from(source.get(name)) for source in flat for name in names]
        return next((number for number in numbers if number is not None), None)

    passed, listed, rate = (
        stated("passed", "assertions_passed", "pass_count"),
        stated("total", "assertions_total"),
        stated("pass_rate"),
    )
    rate = rate / 100 if rate is not None and rate > 1 else rate
    milliseconds = stated("duration_ms")
    seconds = stated("total_duration_seconds", "duration_seconds", "time_seconds", "elapsed_seconds")
    case = Case(key.case, checks, trial=key.trial or "1", texts={"input": trial.prompt}, labels={"arm": key.arm})
    case.metrics = {
        "total_tokens": stated("total_tokens", "tokens") or None,  # The template has 0 for what was not measured.
        "cost_usd": stated("cost_usd"),
        "duration_seconds": seconds or (milliseconds / 1000 if milliseconds else None),
    }
    if checks:
        passes = sum(check.passed is True for check in checks)
        case.totals = [Total("The number of checks passed", passed, passes)]
        if all(check.passed is not None for check in checks):
            case.totals += [
                Total("The number of checks", listed, len(checks)),
                Total("The pass rate", rate, case.share),
            ]
    elif (share := passed / listed if passed is not None and listed else rate) is not None and 0 <= share <= 1:
        case.score = share
        case.checks = [Check("All of its expectations", share == 1, "Only their pass rate is given.", share)]
    return case


def _verdict(value: Any) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower(), values.status(value))


def _totals(benchmark: dict[str, Any], results: Results) -> Iterator[Total]:
    summary = first(benchmark, "run_summary", "summary")
    by_arm = summary if isinstance(summary, dict) else {text_from(first(e, *_ARM_FIELDS)): e for e in objects(summary)}
    shares = defaultdict(list)
    for case in results:
        if case.share is not None:
            shares[case.labels["arm"]].append(case.share)
    for name, figures in by_arm.items():
        if isinstance(figures, dict) and (arm := arm_in(name) or name) in shares:
            rate = number_from(first(inner(figures, "pass_rate") | figures, "mean", "mean_pass_rate", "pass_rate"))
            rate = rate / 100 if rate is not None and rate > 1 else rate
            total = Total(f"The mean pass rate of {arm}", rate, mean(shares[arm]), arm)
            # The tool takes its mean of the rates as the gradings state them, which is to two places.
            if total._replace(found=mean([round(share, 2) for share in shares[arm]])).is_wrong:
                yield total
