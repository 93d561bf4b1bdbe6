"""Everything that the checks read, loaded once."""

from dataclasses import dataclass, replace
from typing import Any

from evaluations.core.errors import Refusal
from evaluations.core.files import File, Folder
from evaluations.evaluators.session.context import Context, read_context
from evaluations.evaluators.session.reading.inventory import Inventory, take_inventory
from evaluations.evaluators.session.reading.methodology import Claim, contradicted, read_claims
from evaluations.evaluators.session.reading.prose import Prose, read_prose
from evaluations.evaluators.session.reading.questions import Question, documented_gaps, read_questions
from evaluations.evaluators.session.reading.records import Gap, Records, read_records
from evaluations.evaluators.session.reading.searches import journal_only_searches
from evaluations.readers.sessions import Session, open_state
from evaluations.readers.sessions.citations import read_citations
from evaluations.readers.sessions.metrics import orphaned_sources, untracked_files
from evaluations.text.decoding import decode


@dataclass(frozen=True)
class Facts:
    metrics: dict[str, Any]
    files: dict[str, File]
    records: Records
    context: Context
    inventory: Inventory
    questions: list[Question]
    silent_gaps: list[Gap]  # Open, and mentioned nowhere.
    report: Prose
    phantoms: list[int]
    claims: list[Claim]
    false_claims: list[Claim]
    texts: dict[str, str]  # The report and the journal, where they could be read.
    unread: dict[str, str]  # Why state.db, report.md or journal.md could not be.

    @property
    def files_findings(self) -> bool:
        """Return whether the schema says which question a finding is for."""
        return self.records.has("findings", "question") or self.records.has("findings", "question_id")

    @property
    def unanswered(self) -> list[str]:
        """Return the questions with no findings, and no documented gap to account for that."""
        return [q.id for q in self.questions if self.files_findings and not q.findings and not q.is_admitted]

    @property
    def missing_milestones(self) -> list[str]:
        if self.metrics.get("journal_exists") and "journal.md" in self.unread:
            return []
        milestones = self.metrics.get("journal_milestones_detail") or {}
        return [name.replace("_", " ") for name, present in milestones.items() if not present]

    def lacks(self, table: str, *columns: str) -> str:
        """Return why these columns cannot be read, or nothing if they can."""
        if "state.db" in self.unread:
            return self.unread["state.db"]
        absent = [f"{name} column in its {table} table" for name in columns if not self.records.has(table, name)]
        absent = absent if self.records.has(table) else [f"{table} table"]
        return f"state.db has no {absent[0]}." if absent else ""


def load(folder: Folder, session: Session) -> Facts:
    unread: dict[str, str] = {}
    records, orphans, strays = _state(folder, session, unread)
    texts = _texts(folder, unread)
    if records.has("searches", "provider", "query"):
        unlogged = journal_only_searches(records.searches, texts.get("journal.md", ""))
        records = replace(records, searches=records.searches + unlogged)
    report, journal = read_prose(texts.get("report.md", "")), read_prose(texts.get("journal.md", ""))
    documented = set(documented_gaps(records, report, journal))
    claims = read_claims(report)
    inventory = take_inventory(records, session.files if records.has("sources", "id") else (), report, orphans, strays)
    has_phantoms = session.metrics.get("report_phantom_refs")
    return Facts(
        metrics=session.metrics,
        files=session.files,
        records=records,
        context=read_context(records),
        inventory=inventory,
        questions=read_questions(records, documented),
        silent_gaps=[gap for gap in records.gaps if gap.is_open and gap not in documented],
        report=report,
        phantoms=sorted(read_citations(texts.get("report.md", "")).phantoms) if has_phantoms else [],
        claims=claims,
        false_claims=contradicted(claims, records, inventory.noted) if records.has("sources", "is_read") else [],
        texts=texts,
        unread=unread,
    )


def _state(folder: Folder, session: Session, unread: dict[str, str]) -> tuple[Records, list[str], list[str]]:
    """Return the rows, the orphaned sources and the files with no row."""
    cause = next((problem.message for problem in session.problems if problem.path == "state.db"), "")
    if session.has_database:
        try:
            with open_state(folder) as state:
                orphans = orphaned_sources(state, session.files) if session.metrics.get("sources_orphaned") else []
                strays = untracked_files(state, session.files) if session.metrics.get("source_files_untracked") else []
                return read_records(state), orphans, strays
        except Refusal as refusal:
            cause = str(refusal)
    unread["state.db"] = f"state.db cannot be read. {cause}" if cause else "There is no state.db."
    return Records(), [], []


def _texts(folder: Folder, unread: dict[str, str]) -> dict[str, str]:
    texts = {}
    for name in ("report.md", "journal.md"):
        try:
            if file := folder.named(name):
                texts[name] = decode(file.read())
            else:
                unread[name] = f"There is no {name}."
        except Refusal as refusal:
            unread[name] = f"{name} cannot be read. {refusal}"
    return texts
