"""Tells from its first bytes which tool wrote a file. It is asked of every JSON file, so it parses nothing."""

import re

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.text.decoding import HEAD_BYTES

SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval")
TRANSCRIPTS = ("atif", "codex", "claude_code", "figures")
_TABLE_SUFFIXES = (".csv", ".tsv")
# The files and the arms of a skill-creator workspace.
GRADING, TIMING, METADATA, BENCHMARK = "grading.json", "timing.json", "eval_metadata.json", "benchmark.json"
# Either may have its case or its arm in front, in place of a folder.
PREFIXED = re.compile(r"([^/]+)[-_.]((?:grading|timing)\.json)$", re.I)
ARM = re.compile(r"(?<![a-z])(?:(with|without|no|old|new)[-_ ]skill|baseline)(?![a-z])", re.I)
_ARM_NAMES = {"with": "with_skill", "new": "with_skill", "without": "without_skill", "no": "without_skill"}

# A file is of the first kind for which it has one key from each group.
_KEYS = (
    ("export", [("evalsite_export",)]),
    ("figures", [("evalsite_figures",)]),
    ("codex", [("payload",), ("session_meta", "response_item", "turn_context")]),
    ("claude_code", [("sessionId",), ("parentUuid", "leafUuid", "permissionMode", "operation")]),
    ("claude_code", [("session_id",), ("parent_tool_use_id", "permissionMode"), ("assistant", "init")]),
    ("inspect", [("eval",), ("task_id",), ("run_id",), ("dataset",)]),
    ("plugin_eval", [("claudeVersion",), ("schemaVersion", "cases")]),
    ("harbor", [("trial_name",), ("task_name",), ("task_checksum", "agent_info")]),
    ("harbor_job", [("n_total_trials",)]),
    ("deepeval", [("testCases", "conversationalTestCases"), ("testRunData", "metricsData", "metricsScores")]),
    ("deepeval", [("testRunLink",)]),
    ("promptfoo", [("evalId",), ("results",)]),
    ("promptfoo", [("prompt",), ("vars",), ("success",), ("promptIdx", "gradingResult", "response"), ("raw",)]),
    ("benchmark", [("run_summary", "skill_name"), ("with_skill", "runs", "configuration")]),
    ("benchmark", [("iteration", "eval_id"), ("pass_rate",), ("evals", "per_case", "runs")]),
    ("grading", [("expectations", "assertion_results"), ("passed",), ("evidence", "pass_rate")]),
)
_ATIF = re.compile(rb'"schema_version"\s*:\s*"ATIF')
_CASE_KEY = re.compile(rb"""["']case["']\s*:""", re.I)
_CASE_COLUMN = re.compile(rb"""(?:^|[,;\t|])[^\w,;\t|\n]*case[^\w,;\t|\n]*(?:[,;\t|]|$)""", re.I | re.M)
_JSON_START = re.compile(rb"(?:[\s\xef\xbb\xbf\xff\xfe]|```\w*|//.*)*+[{\[]")


def kind_of(file: File, *, named: bool = False) -> str:
    """Return the kind of result or transcript that a file is, or nothing. A `named` file may have any suffix."""
    name = file.name.lower()
    if file.opener is None or not (named or name.endswith((*SUFFIXES, *_TABLE_SUFFIXES))):
        return ""
    try:
        with file.open() as stream:
            head = stream.read(HEAD_BYTES).replace(b"\0", b"")  # UTF-16's ASCII letters, too.
    except Refusal:  # Reading it as a report will give the cause.
        return ""
    if head.startswith(b"PK"):
        return "inspect" if name.endswith(".eval") or b"_journal/start.json" in head[:200] else ""
    if name.endswith(".eval"):
        return ""
    if not _JSON_START.match(head):
        is_table = not name.endswith(".md") and _CASE_COLUMN.search(b"\n".join(head.splitlines()[:12]))
        return "table" if is_table else ""
    if _ATIF.search(head):
        return "atif"
    for kind, groups in _KEYS:
        if all(any(b'"%s"' % key.encode() in head for key in group) for group in groups):
            return "" if kind == "export" else kind
    return "table" if _CASE_KEY.search(head) else ""


def arm_in(text: str) -> str:
    """Return the arm that a folder's name or a field names, or nothing."""
    match = ARM.search(text)
    if not match:
        return ""
    return _ARM_NAMES.get(match[1].lower(), "old_skill") if match[1] else "baseline"
