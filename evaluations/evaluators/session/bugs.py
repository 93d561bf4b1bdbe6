"""The faults that rules can prove. Each reproduction is a shell command to run in the session's directory."""

import re
from collections.abc import Iterable

from evaluations.core.report import Bug
from evaluations.evaluators.session.checks.report import phantom_lines
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.phrasing import aside, lines, sentences, some
from evaluations.evaluators.session.reading.inventory import noted_source, reference_lines, stem
from evaluations.text.phrasing import counted

PIPELINE, SESSION = "pipeline_bug", "session_specific"
# Names come from the session and people paste these commands, so only plain ones go in.
_PLAIN = re.compile(r"\w[\w./-]{0,100}", re.A)
_EXAMPLES = 5


def find_bugs(facts: Facts) -> tuple[Bug, ...]:
    files = (_orphans, _strays, _metadata, _notes)
    texts = (_phantoms, _unanswered, _milestones, _read_count)
    downloads = (_unsound, _abstracts, _cited, _lost)
    return tuple(bug for finder in (*files, *texts, *downloads) if (bug := finder(facts)))


def _plain(names: Iterable[str]) -> list[str]:
    return [name for name in names if _PLAIN.fullmatch(name)][:_EXAMPLES]


def _sql(query: str) -> str:
    return f'sqlite3 -readonly state.db "{query}"'


def _rows(facts: Facts, ids: Iterable[str], *columns: str) -> str:
    shown = ", ".join(name for name in ("id", *columns) if facts.records.has("sources", name))
    listed = ", ".join(f"'{key}'" for key in _plain(ids))
    return _sql(f"SELECT {shown} FROM sources" + (f" WHERE id IN ({listed})" if listed else ""))


def _ls(folder: str, ids: Iterable[str], suffix: str) -> str:
    return "ls " + (" ".join(f"{folder}/{key}{suffix}" for key in _plain(ids)) or folder)


def _stems(paths: Iterable[str]) -> list[str]:
    return [stem(path) for path in paths]


def _show(numbers: Iterable[int]) -> str:
    script = ";".join(f"{number}p" for number in sorted(set(numbers))[:_EXAMPLES])
    return f"sed -n '{script}' report.md" if script else "grep -n '[[]' report.md"


def _cause(facts: Facts, folder: str) -> str:
    # A whole folder is more likely to be lost in copying than by the pipeline.
    return PIPELINE if any(path.startswith(f"{folder}/") for path in facts.files) else SESSION


def _tally(names: list[str], noun: str, fault: str) -> str:
    return f"{counted(len(names), noun)} {fault}{aside(names)}." if names else ""


def _orphans(facts: Facts) -> Bug | None:
    if not (ids := facts.inventory.orphans):
        return None
    what = _tally(ids, "source", "marked as downloaded should have a content file, but none is named or on disk")
    steps = f"{_rows(facts, ids, 'status', 'content_file')}; {_ls('sources', ids, '.md')}"
    return Bug(what, steps, _cause(facts, "sources"), "orphaned_sources")


def _strays(facts: Facts) -> Bug | None:
    if not (paths := facts.inventory.stray_files):
        return None
    what = _tally(paths, "content file", "should have a row in the sources table, but no row matches")
    steps = f"{_ls('sources', _stems(paths), '.md')}; {_rows(facts, _stems(paths), 'content_file')}"
    return Bug(what, steps, PIPELINE, "untracked_files")


def _metadata(facts: Facts) -> Bug | None:
    absent, stray = facts.inventory.without_metadata, facts.inventory.stray_metadata
    if not (ids := absent + _stems(stray)):
        return None
    what = (_tally(absent, "downloaded source", "had no metadata file"), _tally(stray, "metadata file", "had no row"))
    steps = f"{_rows(facts, ids, 'status')}; {_ls('sources/metadata', ids, '.json')}"
    return Bug(sentences(what), steps, _cause(facts, "sources"), "metadata_mismatch")


def _notes(facts: Facts) -> Bug | None:
    absent, unmarked = facts.inventory.without_note, facts.inventory.stray_notes
    if not (names := absent + _stems(unmarked)):
        return None
    known = {source.id for source in facts.records.sources}
    ids = absent + [noted_source(path, known) for path in unmarked]
    what = (
        _tally(absent, "source", "marked as read had no note"),
        _tally(unmarked, "note", "had no source marked as read"),
    )
    steps = f"{_rows(facts, ids, 'is_read')}; {_ls('notes', names, '.md')}"
    return Bug(sentences(what), steps, _cause(facts, "notes"), "note_mismatch")


def _phantoms(facts: Facts) -> Bug | None:
    if not facts.phantoms:
        return None
    where, numbers = phantom_lines(facts), some([f"[{number}]" for number in facts.phantoms], _EXAMPLES)
    what = f"The report cites {counted(len(facts.phantoms), 'number')} that its reference list lacks: {numbers}"
    return Bug(f"{what}, at {lines(where)}." if where else f"{what}.", _show(where), PIPELINE, "phantom_references")


def _unanswered(facts: Facts) -> Bug | None:
    if not facts.unanswered:
        return None
    what = _tally(facts.unanswered, "question", "in the brief got neither a finding nor a documented gap")
    columns = ", ".join(name for name in ("question_id", "question") if facts.records.has("findings", name))
    query = f"SELECT questions FROM brief; SELECT {columns}, count(1) FROM findings GROUP BY {columns}"
    return Bug(what, _sql(query), PIPELINE, "questions_without_findings")


def _milestones(facts: Facts) -> Bug | None:
    missing, has_journal = facts.missing_milestones, "journal.md" in facts.texts
    # With neither a journal nor a database, nothing shows that this pipeline ran at all.
    if not missing or not (has_journal or facts.records.columns):
        return None
    what = f"The journal has no entry of substance for {counted(len(missing), 'milestone')}: {some(missing, 5)}."
    steps = "grep -n -A 3 '^#' journal.md" if has_journal else "ls journal.md"
    return Bug(what, steps, PIPELINE, "missing_milestones")


def _read_count(facts: Facts) -> Bug | None:
    if not (claims := facts.false_claims):
        return None
    stated = some([f"{c.number} read {'in full' if c.in_full else 'by abstract only'}" for c in claims])
    actual = f"{facts.metrics.get('sources_with_notes')} of {counted(len(facts.records.sources), 'source')}"
    where = [claim.line for claim in claims]
    what = f"Methodology states {stated} ({lines(where)}), but state.db marks {actual} as read."
    steps = f"{_show(where)}; {_sql('SELECT sum(is_read = 1), count(1) FROM sources')}"
    return Bug(what, steps, PIPELINE, "read_count_mismatch")


def _unsound(facts: Facts) -> Bug | None:
    inventory, findings = facts.inventory, facts.records.findings
    if not (ids := inventory.unsound_in_use):
        return None
    unfounded = sum(inventory.is_unfounded(finding) for finding in findings)
    what = (
        _tally(ids, "source", "in use had text that was garbled, empty or the wrong paper"),
        f"{unfounded:,} of {counted(len(findings), 'finding')} had no sound source." if unfounded else "",
        f"The report lists {len(inventory.in_report_unsound)}." if inventory.in_report_unsound else "",
    )
    steps = [_rows(facts, ids, "quality", "is_read", "title"), *_uses(facts, ids, inventory.in_report_unsound)]
    return Bug(sentences(what), "; ".join(steps), PIPELINE, "unsound_sources_used")


def _abstracts(facts: Facts) -> Bug | None:
    inventory = facts.inventory
    unmarked = [f for f in facts.records.findings if inventory.rests_on_abstracts(f) and not f.is_from_abstract]
    if not unmarked:
        return None
    ids = sorted(inventory.abstracts.intersection(key for finding in unmarked for key in finding.sources))
    what = (
        _tally(ids, "source", "in use gave only an abstract"),
        f"{counted(len(unmarked), 'finding')} had no other sound source, and did not say “(abstract only)”.",
    )
    steps = [_rows(facts, ids, "quality", "is_read", "title"), *_uses(facts, ids, [])]
    return Bug(sentences(what), "; ".join(steps), PIPELINE, "abstracts_cited_as_read")


def _cited(facts: Facts) -> Bug | None:
    inventory = facts.inventory
    if not (ids := inventory.cited_unread):
        return None
    in_findings, in_report = inventory.in_findings_unread, inventory.in_report_unread
    what = (
        _tally(ids, "source", "had no download and no note, yet ended up cited"),
        f"Findings rest on {len(in_findings)}, and the report lists {len(in_report)}.",
    )
    steps = [_rows(facts, ids, "status", "quality", "is_read", "title"), _ls("notes", ids, ".md")]
    steps += _uses(facts, in_findings, in_report)
    return Bug(sentences(what), "; ".join(steps), PIPELINE, "failed_download_cited")


def _uses(facts: Facts, in_findings: list[str], in_report: list[str]) -> list[str]:
    """Return the commands that show where findings and the report cite these sources."""
    steps = []
    if facts.records.has("findings", "sources") and (keys := _plain(in_findings)):
        steps.append(_sql("SELECT sources FROM findings WHERE " + " OR ".join(f"instr(sources, '{k}')" for k in keys)))
    listed = [source for source in facts.records.sources if source.id in in_report][:_EXAMPLES]
    if where := [line for source in listed for line in reference_lines(source, facts.report)]:
        steps.append(_show(where))
    return steps


def _lost(facts: Facts) -> Bug | None:
    if not (ids := facts.inventory.lost):
        return None
    what = _tally(ids, "source", "failed to download, so got no note, and reached neither a finding nor the report")
    steps = f"{_rows(facts, ids, 'status', 'content_file', 'is_read', 'title')}; {_ls('notes', ids, '.md')}"
    # A host that refuses is the session's bad luck. A download that was recorded and is gone is not.
    cause = _cause(facts, "sources") if set(ids) & set(facts.inventory.orphans) else SESSION
    return Bug(what, steps, cause, "download_cascade")
