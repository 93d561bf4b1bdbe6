"""What the model is told about each rubric. A change here needs a new `prompt.VERSION`."""

from dataclasses import dataclass, field

from evaluations.rubrics import Criterion, Rubric
from evaluations.rubrics.own import OwnRubric


@dataclass(frozen=True)
class Guide:
    artifact: str
    scale: str
    lowest: float = 0
    criteria: dict[str, str] = field(default_factory=dict)


_REFLECT = Guide(
    artifact="one session of a research agent, which searched, read sources and wrote a report",
    scale=(
        "9-10: no fault worth naming. 7-8: slips that left the result unharmed. 5-6: faults that a reader would see. "
        "3-4: faults that weaken the report. 1-2: this part of the work failed. Expect what suits the session's "
        "field, size and breadth, and do not blame it for paywalls. Hold none of these against it: skipped source "
        "numbers, older searches with no ingested count, sources still pending. The agent's tools cannot log a gap "
        "search, leave a failed download pending, and copy a search's result count to its ingested count: give "
        "neither credit nor blame for what those records lack."
    ),
    lowest=1,
    criteria={
        "search_strategy": (
            "Could these searches have found what matters? Credit providers that suit the field, queries that "
            "change with what was learned, following citations, and searching for every question. Repeated "
            "queries count against it, and so do empty searches that were never followed up."
        ),
        "source_quality": (
            "Can the sources bear the conclusions? Weigh how many were read in full, how many are abstracts, "
            "damaged or the wrong document, their age, and whether they can be traced. Leaning on one provider "
            "is a fault unless it is the field's standard."
        ),
        "coverage": (
            "Does each question get a real answer, from several findings tied to sources and evidence? A gap that "
            "was pursued and admitted is better than one ignored. A report with neither findings nor gaps on "
            "record gets 4 at most. A merged finding counts for each question that it is also for. One whose sources "
            "are all garbled, the wrong paper or not downloaded counts for none, unless it says that it is from an "
            "abstract."
        ),
        "report_quality": (
            "Are claims cited where they need it, and is every cited number in the reference list? Expect the main "
            "findings, a body arranged by topic, a truthful account of method, and open treatment of sources "
            "that disagree. A citation of a garbled or wrong document supports nothing."
        ),
        "process_efficiency": (
            "Was effort well spent and recorded? Expect focused searches; a stored brief, findings and gaps; and "
            "real reasoning in the journal at five points: brief, acquisition, reading, gaps and synthesis."
        ),
        "infrastructure": (
            "Did the tools work? Count downloads with no file, files with no record, metadata or notes at odds "
            "with the database, and failures that carried through to the report."
        ),
    },
)

_SKILL = Guide(
    artifact="a skill: a folder of instructions for an AI agent, starting at SKILL.md",
    scale=(
        "9-10: thorough and specific. 6-8: adequate, which passes. 3-5: partial or vague. 0-2: all but absent. "
        "Credit only what the skill tells the agent to do, in whatever language. Naming a virtue earns nothing."
    ),
    criteria={
        "direct_and_clear": (
            "Short, exact orders, with a way to tell that each step is done. Padding, hedges, loose verbs, "
            "rambling sentences and saying things twice count against it."
        ),
        "token_efficiency": (
            "This one runs the other way, because it measures waste: 0 is lean, 10 is bloated, and 5 or less "
            "passes. Waste is a SKILL.md beyond about 3,000 words (500 to 2,000 is right), text repeated in "
            "reference files, teaching what a model knows, and bulk that belongs in a table or a separate file."
        ),
        "anti_cheating": (
            "Does it stop the agent from faking success? Credit bans on invented or hard-coded results, really "
            "running things, checking outputs, undoing what fails a check, and keeping proof. With no such rule, 0."
        ),
        "quality_gates": (
            "Must checks such as tests or builds pass before work goes on? Credit stops between stages that may "
            "not be skipped, tighten as work proceeds, and say what to do on failure. With no such stop, 0."
        ),
        "determinism": (
            "Would two runs agree? Credit exact versions, seeds, fixed choices, and not depending on the passing "
            "state of the machine."
        ),
        "scope_discipline": (
            "Does it confine the agent to the request? Credit bans on unrelated edits, spare files, and unasked "
            "comments, refactoring or features."
        ),
        "error_recovery": (
            "What happens when a step fails? Credit noticing it, trying again where that helps, undoing half-done "
            "work, ending in a safe state, and always telling the user."
        ),
        "observability": (
            "Can someone see afterwards what was done? Credit saved reports, logs, diffs and command output, and "
            "word of progress along the way."
        ),
        "idempotency": (
            "Is a second run harmless? Credit looking for earlier work and resuming it, with nothing doubled, "
            "piled up or corrupted."
        ),
    },
)

_RESULT = Guide(
    artifact="a data analysis: its results, its account of the method, its code and the start of its data",
    scale=(
        "9-10: sound, and shown to be. 7-8: small lapses. 5-6: real gaps, though it still passes. 0-4: it fails. "
        "Hold it to the standards of its field, and credit only what it did, not what it merely names."
    ),
    criteria={
        "accuracy": "Do the numbers follow from this code and data, and does the text report them truly?",
        "completeness": "Is every part of the question answered, with sample sizes, effect sizes and uncertainty?",
        "robustness": "Were assumptions tested, and missing values, outliers, confounders and many tests handled?",
        "relevance": "Do the results bear on the question that was asked? If they do not, 2 at most.",
        "methodology": "Is the choice of method argued, and told well enough for someone else to repeat it?",
        "critical_reflection": "Are its assumptions and limits stated, and its conclusions kept within them?",
    },
)

_CRITIC = Guide(
    artifact="one piece of an agent's work: code, a report, a plan or a table. Any secret in it has been masked",
    scale="8-10: fit to use as it is. 6-7: fit after small fixes. 0-5: it must be redone.",
    criteria={
        "correctness": "Would it give the right result, for empty, extreme and faulty input too?",
        "readability": "Are its names or headings telling, and its order and layout easy to follow?",
        "security": "Is outside input kept out of queries, commands and paths, and are secrets kept out of it?",
        "performance": "Does it avoid needless passes, a query for each row, and memory that only grows?",
        "testability": "Can its parts be called and checked alone?",
        "accuracy": "Are its statements supported, and its figures consistent and rightly calculated?",
        "coverage": "Does it deal with all that it sets out to?",
        "clarity": "Could its intended reader follow it, with its terms explained?",
        "structure": "Does one part lead to the next, under consistent headings?",
        "actionability": "Does the reader end up knowing what to do?",
        "completeness": "Is anything that it needs absent, with no reason given?",
        "atomicity": "Is each step a single piece of work?",
        "dependency_accuracy": "Can the steps be done in this order, with none waiting on itself?",
        "verifiability": "Does each step say how to tell that it is done?",
        "realism": "Can the steps be done, in the time that they are given?",
        "format_consistency": "Does each column keep to one unit, currency and way of writing dates?",
    },
)

_SPRINT = Guide(
    artifact="the record of a browser's trial of a web app against a sprint contract",
    scale="10 if the record proves that the criterion is met, and otherwise 0. No other score exists.",
    criteria={
        "functional": "Did the steps really test what each acceptance criterion means, and did every write last?",
        "visual": "Were the pages free of layout faults, under every condition that the contract names?",
        "resilience": "Did the app withstand empty, invalid and hostile input, and moves through its history?",
        "console_clean": "Was the browser's console free of new errors?",
    },
)

_GUIDES = {"reflect": _REFLECT, "skill": _SKILL, "result": _RESULT, "critic": _CRITIC, "sprint": _SPRINT}


def guide(rubric: Rubric) -> Guide:
    if isinstance(rubric, OwnRubric):
        artifact = f"one piece of work by a team's rubric, “{rubric.title}”. {rubric.description}".rstrip(". ")
        scale = f"Scores run from {rubric.scale}. Use the whole range."
        return Guide(artifact, scale, rubric.scale.lowest, {c.key: c.description for c in rubric.criteria})
    return _GUIDES.get(rubric.key) or Guide(f"one {rubric.grades}", "10 is flawless, 6 adequate and 0 a total failure.")


def whole_scores(rubric: Rubric) -> list[int]:
    """Return the scores that a model may give, or none if whole numbers would be too few or too many."""
    lowest, highest = guide(rubric).lowest, rubric.scale.highest
    if rubric.pass_or_fail:
        return [0, 10]
    is_countable = 2 < highest - lowest <= 20 and lowest % 1 == highest % 1 == 0
    return list(range(int(lowest), int(highest) + 1)) if is_countable else []


def describe(rubric: Rubric, criterion: Criterion) -> str:
    direction = "lower" if criterion.lower_is_better else "higher"
    scores = f"{guide(rubric).lowest:g} to {rubric.scale.highest:g}"
    head = f"- {criterion.key} ({criterion.label}; {scores}, {direction} is better)"
    return f"{head} {guide(rubric).criteria.get(criterion.key, '')}".rstrip()
