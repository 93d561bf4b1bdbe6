"""What happens in the demo's three months. All of it is made up."""

from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class Fault:
    """A fault, and the ways in which the demo's graders put it. `{n}` stands for a count."""

    descriptions: tuple[str, ...]
    reproductions: tuple[str, ...] = field(compare=False)
    classification: str = "pipeline_bug"

    def bug(self, turn: int, count: int) -> Bug:
        description, reproduction = _pick(self.descriptions, turn), _pick(self.reproductions, turn)
        return Bug(description.format(n=count), reproduction.format(n=count), self.classification)


@dataclass(frozen=True)
class Advice:
    """A change, and the ways in which they ask for it: each a title, the behaviour now, and the behaviour wanted."""

    file: str
    metric: str
    wordings: tuple[tuple[str, str, str], ...]

    def recommendation(self, turn: int) -> Recommendation:
        title, current, desired = self.wordings[turn % len(self.wordings)]
        return Recommendation(title, self.file, current, desired, self.metric)


def _pick(texts: tuple[str, ...], turn: int) -> str:
    return texts[turn % len(texts)]


LOST_FILES = Fault(
    (
        "{n} sources have status 'downloaded' but no content file on disk.",
        "The database marks {n} sources as downloaded, yet their content files are missing from disk.",
        "Readers were handed {n} papers whose text had never been saved.",
        "Downloads are recorded before the write ends, which left {n} rows pointing at nothing.",
    ),
    (
        "The metrics give sources_orphaned = {n}.",
        "SELECT id FROM sources, then ls sources/; see sources_orphaned.",
        "sources_orphaned is above 0 after any parallel download.",
        "Run the metrics script and read sources_orphaned.",
    ),
)
UNSOURCED = Fault(
    (
        "{n} findings were logged with an empty source list.",
        "The logger accepted {n} claims that cite nothing.",
        "There is no way to trace {n} of the findings to a paper.",
        "Findings with no source list at all: {n} of them were logged.",
    ),
    ("SELECT id FROM findings WHERE sources = '[]' agrees with findings_unsourced.", "findings_unsourced is {n}."),
)
PHANTOM = Fault(
    (
        "The report cites [{n}], which is not in the reference list.",
        "Marker [{n}] in the summary leads nowhere: the references end before it.",
        "A citation was left dangling at [{n}] when the writer renumbered its sources.",
    ),
    ("Compare the markers in report.md with its References; report_phantom_refs counts them.",),
)
# These name no metric, so it takes triage or a model to gather them.
RATE_LIMITED = Fault(
    (
        "The scholarly index rate-limited {n} searches and the client did not back off.",
        "Searches failed with rate-limit errors {n} times; there is no back-off before a retry.",
        "Parallel searches hit the index's rate limit, and {n} were dropped with no back-off.",
    ),
    ("Run three searches at once.", "Run several searches at once."),
)
OUTAGE = Fault(
    ("A publisher's site was down for {n} minutes.", "For {n} minutes, one journal's host did not answer."),
    ("See the first search round in journal.md.",),
    "session_specific",
)
OCCASIONAL = ((0.22, RATE_LIMITED), (0.05, RATE_LIMITED), (0.07, OUTAGE))

_TOO_EARLY = ("The status is set before the content is written.", "Set the status only once the file is on disk.")
CHECK_DOWNLOADS = Advice(
    "scripts/download.py",
    "sources_orphaned",
    (
        ("Check that the file exists before marking a source downloaded", *_TOO_EARLY),
        ("Mark a download as done only after its write", *_TOO_EARLY),
        ("Make saving a source and recording it one step", "They are two steps.", "Write, then record."),
    ),
)
REQUIRE_SOURCES = Advice(
    "agents/findings-logger.md",
    "findings_unsourced",
    (
        ("Refuse a finding that names no source", "Its source list may be empty.", "Ask for at least one source id."),
        ("Make the logger cite a paper for each claim", "Citing is optional.", "Send an uncited claim back."),
        ("Validate source ids when findings are logged", "Any list is accepted.", "Check each id against the table."),
    ),
)
CHECK_CITATIONS = Advice(
    "agents/synthesis-writer.md",
    "report_phantom_refs",
    (
        ("Check citation numbers against the reference list", "Nothing checks them.", "Verify every marker."),
        ("Number the references before writing the body", "They are renumbered after.", "Fix the numbers first."),
    ),
)
GENERAL_ADVICE = (
    Advice(
        "agents/source-acquisition.md",
        "searches_zero_ingested",
        (
            ("Broaden a query that ingests nothing", "An empty search is dropped.", "Try once more with wider terms."),
            (
                "Retry fruitless searches in other words",
                "An empty search is dropped.",
                "Try once more with wider terms.",
            ),
            ("Stop repeating searches that add no source", "They run again unchanged.", "Change the provider."),
        ),
    ),
    Advice(
        "SKILL.md",
        "journal_milestones_found",
        (
            ("Write a journal entry after gap mode", "The entry is often skipped.", "Make it a step of its own."),
            ("Log what the gap round found", "The journal goes quiet there.", "Require an entry before synthesis."),
        ),
    ),
    Advice(
        "agents/source-acquisition.md",
        "search_strategy",
        (
            ("Chase citations from the two best reviews", "Only keywords are tried.", "Add cited-by searches."),
            ("Follow the references of the strongest papers", "Only keywords are tried.", "Add cited-by searches."),
        ),
    ),
)
