"""What happens in the demo's three months. All of it is made up."""

from dataclasses import dataclass

from evaluations.core.report import Bug, Recommendation


@dataclass(frozen=True)
class Release:
    commit: str
    model: str
    grader: str
    sessions: int
    levels: tuple[float, ...]  # The usual score for each criterion, in the rubric's order.
    loses_files: bool = False
    cost: float = 9.0  # Of a usual session, in dollars.


RELEASES = (
    Release("4e1a9c2", "demo-model-1", "demo-grader-a", 13, (7.4, 7.6, 7.5, 7.7, 6.8, 8.4)),
    Release("b73d0f5", "demo-model-1", "demo-grader-b", 13, (7.4, 7.6, 7.6, 7.7, 6.8, 8.4), cost=7.4),
    Release("91c6e08", "demo-model-1", "demo-grader-b", 15, (7.2, 4.4, 5.3, 6.1, 6.5, 3.2), loses_files=True, cost=6.2),
    Release("d25f7b1", "demo-model-1", "demo-grader-b", 19, (7.8, 8.2, 8.3, 8.3, 7.0, 8.8), cost=12.4),
)


@dataclass(frozen=True)
class Topic:
    name: str
    domain: str
    ease: float  # What it adds to every score.


# Each release runs all of them, several times.
TOPICS = (
    Topic("sleep and memory", "psychology", 0.7),
    Topic("sodium batteries", "energy", -0.3),
    Topic("flaky tests", "computer science", 0.3),
    Topic("gut microbiome", "biomedical", -0.8),
    Topic("district heating", "energy", 0.1),
)

LOST_FILES = (
    "{n} sources have status 'downloaded' but no content file on disk.",
    "{n} sources have status 'downloaded' but no content file on disk.",
    "{n} sources have status 'downloaded' but no content file on disk.",
    "The database marks {n} sources as downloaded, yet their content files are missing from disk.",
)
LOST_FILES_QUERY = "SELECT id, content_file FROM sources WHERE status = 'downloaded'"
UNSOURCED = Bug(
    "{n} findings were logged with an empty source list.",
    "SELECT id FROM findings WHERE sources = '[]'",
    "pipeline_bug",
)
PHANTOM = Bug(
    "The report cites [{n}], which is not in the reference list.",
    "Compare the markers in report.md with its References.",
    "pipeline_bug",
)
OCCASIONAL = (
    (
        0.22,
        Bug(
            "The scholarly index rate-limited {n} searches and the client did not back off.",
            "Run three searches at once.",
            "pipeline_bug",
        ),
    ),
    (
        0.05,
        Bug(
            "Searches failed with rate-limit errors {n} times; there is no back-off before a retry.",
            "Run several searches at once.",
            "pipeline_bug",
        ),
    ),
    (
        0.07,
        Bug(
            "A publisher's site was down for {n} minutes.",
            "See the first search round in journal.md.",
            "session_specific",
        ),
    ),
)

CHECK_DOWNLOADS = Recommendation(
    "Check that the file exists before marking a source downloaded",
    "scripts/download.py",
    "The status is set before the content is written.",
    "Set the status only once the file is on disk.",
    "sources_orphaned",
)
REQUIRE_SOURCES = Recommendation(
    "Refuse a finding that names no source",
    "agents/findings-logger.md",
    "A finding can be logged with an empty source list.",
    "Ask for at least one source id.",
    "findings_unsourced",
)
CHECK_CITATIONS = Recommendation(
    "Check citation numbers against the reference list",
    "agents/synthesis-writer.md",
    "References are renumbered after the body is written.",
    "Verify every marker before handing the report over.",
    "report_phantom_refs",
)
GENERAL_ADVICE = (
    Recommendation(
        "Broaden a query that ingests nothing",
        "agents/source-acquisition.md",
        "An empty search is dropped.",
        "Try once more with wider terms.",
        "searches_zero_ingested",
    ),
    Recommendation(
        "Write a journal entry after gap mode",
        "SKILL.md",
        "The entry is often skipped.",
        "Make it a step of its own.",
        "journal_milestones_found",
    ),
    Recommendation(
        "Chase citations from the two best reviews",
        "agents/source-acquisition.md",
        "Only keyword searches are run.",
        "Add one cited-by search for each review.",
        "search_strategy",
    ),
)
