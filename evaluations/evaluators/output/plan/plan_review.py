"""Reviews a plan or a task list."""

import re
from collections.abc import Iterator

from evaluations.core.errors import quote
from evaluations.evaluators.output.findings import Fault, Probe, Review, each, share
from evaluations.evaluators.output.plan.dependencies import Graph
from evaluations.evaluators.output.plan.steps import PLAN_VERBS, Step, read_steps
from evaluations.evaluators.output.prose import NOT_ENGLISH, is_english, unwritten
from evaluations.evaluators.output.source import Source
from evaluations.rubrics.critic import TYPES
from evaluations.text.sentences import split_sentences
from evaluations.text.words import CLAUSE_VERBS, NOUN_VERBS

_UNPROVEN = {
    "completeness": "No step is left as a placeholder. Whether one is missing needs a model or a person.",
    "realism": "No date contradicts a dependency. Whether the steps can be done needs a model or a person.",
}
_DONE = re.compile(
    r"\b(?:(?:done|complete[d]?|finished|ready) (?:when|once|if|means)|definition of done|acceptance(?: criteri|:)"
    r"|(?:success|exit|done|completion) criteri"
    r"|(?:done|dod|success|check|test|output|result|deliverable|outcome)s?\** ?:"
    r"|verif(?:y|ied|ication)|confirm(?:s|ed)? |(?:check|ensure|make sure|assert) (?:that|the|it|all|no)\b"
    r"|expect(?:ed)?\b|until |(?:should|must) (?:now )?(?:return|show|pass|see|print|fail|match|be)"
    r"|(?:tests?|suite|build|ci) (?:pass|is green)"
    r"|returns? (?:HTTP )?[1-5]\d\d|exits? (?:with )?(?:code )?0|signed off|approved by)",
    re.I,
)
_ASIDE = re.compile(r"`[^`]{0,200}`|\([^()]{0,200}\)|\"[^\"]{0,200}\"|“[^“”]{0,200}”")
# Two verbs that name one thing, as in "build the drag and drop uploader".
_PAIR = re.compile(
    r"(?<=\w )(?:drag|copy|cut|search|find|import|read|backup|sign[ -]in|upload|undo|start|request) (?:and|&) "
    r"(?:drop|paste|replace|export|write|restore|sign[ -](?:out|up)|download|redo|stop|response)\b"
    r"(?! (?:the|an?|all|it|them)\b)"
)
_DASH = re.compile(" [—–|] ")
_JOIN = re.compile(r"(?:[,;.]| and\b| then\b| &| \+)(?: (?:and|then|also|next|finally)\b,?)* ")
_DETERMINER = re.compile(r"(?:the|an?|all|it|them|its|their|our|each|every|to|up|out|new)\b")
_AMBIGUOUS = NOUN_VERBS | {"release", "schedule", "email", "filter", "export", "flag", "tag", "view", "display", "use"}
_VAGUE = re.compile(
    r"\b(?:everything|the (?:whole|entire) (?:app|system|thing|project|backend|product)|etc\b|and so on)"
)


def review(source: Source) -> Review:
    steps = read_steps(source)
    if not steps:
        reason = "No steps were found. Write them as a list, as headings, in a table, or in JSON or YAML."
        return Review(unscored={criterion.key: reason for criterion in TYPES["plan"]}, metrics={"plan_steps": 0})
    graph = Graph(steps)
    links = sum(map(len, graph.needs))
    gaps = [fault for step in steps for fault in unwritten([(step.line, step.text.replace("\n", " "))])]
    plan_review = Review(
        list(_order(graph, links)), dict(_UNPROVEN), {"plan_steps": len(steps), "plan_dependencies": links}
    )
    plan_review.probes.append(
        Probe("completeness", "unfinished", "Unfinished steps", gaps, share(len(gaps), len(steps)), ceiling=6)
    )
    if not links:
        plan_review.unscored["dependency_accuracy"] = (
            "No step says which other it waits for. Whether the order is right needs a model or a person."
        )
    if is_english([step.title for step in steps]):
        plan_review.probes += [_atomicity(steps), _verifiability(steps)]
    else:
        plan_review.unscored |= {"atomicity": NOT_ENGLISH, "verifiability": NOT_ENGLISH}
        if all(step.done for step in steps):
            del plan_review.unscored["verifiability"]
            plan_review.probes.append(_verifiability(steps))
    return plan_review


def _order(graph: Graph, links: int) -> Iterator[Probe]:
    cycles = graph.cycles()
    missing = list(dict.fromkeys(graph.missing))
    for key, label, faults, strength, ceiling in (
        ("cycles", "Cycles", list(graph.circular(cycles)), f"The stated dependencies ({links:,}) have no cycle.", 2),
        ("missing_steps", "Missing steps", missing, "Every step that is referred to exists.", 4),
        ("order", "Steps out of order", list(graph.out_of_order(cycles)), "", 6),
    ):
        yield Probe("dependency_accuracy", key, label, faults, each(faults, 0.5), strength if links else "", 1, ceiling)
    dates = list(graph.impossible_dates())
    yield Probe("realism", "dates", "Impossible dates", dates, each(dates, 0.3), ceiling=5)


def _actions(title: str) -> list[str]:
    """Return the verbs that open its clauses. Checking the step's own result is not a second job."""
    text = ""
    for sentence in split_sentences(_DASH.split(_ASIDE.sub("it", title[:600]))[0]):
        if text and not sentence.startswith(("Then", "Also", "Next")):
            break
        text += sentence
    text = _PAIR.sub("one", text.lower())
    if done := _DONE.search(text, 1):
        text = text[: done.start()]
    verbs: list[str] = []
    bare = 0
    for place, clause in enumerate(
        _JOIN.split(text.rpartition(": ")[2] if text.count(": ") == 1 and text.find(": ") < 30 else text)
    ):
        verb, _, rest = clause.strip(" .").partition(" ")
        if verb not in PLAN_VERBS or (place and verb in CLAUSE_VERBS):
            continue
        # A word such as "log" or "test" is a verb only with an object, or in a run of verbs.
        if not place or _DETERMINER.match(rest) or (rest and verb not in _AMBIGUOUS) or (bare == place and verbs):
            verbs.append(verb)
            bare += not rest
    # "Review and merge the change" is one job.
    return verbs if len(verbs) > 2 or not bare else verbs[:1]


def _atomicity(steps: list[Step]) -> Probe:
    faults = []
    for step in steps:
        verbs = _actions(step.title)
        if len(verbs) > 1:
            detail = f"step {step.id} has {len(verbs)} actions ({', '.join(verbs[:6])})"
            fix = f"split step {step.id} into one step for each of {', '.join(verbs[:6])}"
            faults.append(Fault(step.line, "Step that does several things", detail, fix, step.gist))
        elif vague := _VAGUE.search(step.title.lower().partition(".")[0]):
            fix = f"list what {quote(vague[0])} covers, as separate steps"
            faults.append(Fault(step.line, "Overly broad step", quote(step.title), fix, step.gist))
    strength = f"Each step ({len(steps):,} in all) names one action."
    return Probe("atomicity", "broad_steps", "Broad steps", faults, share(len(faults), len(steps), 0.75), strength)


def _verifiability(steps: list[Step]) -> Probe:
    fix = 'add a result that can be checked, such as "Done when the tests pass"'
    faults = [
        Fault(step.line, "No done criterion", f"step {step.id}, {quote(step.title)}", fix, step.gist)
        for step in steps
        if not step.done and not _DONE.search(step.text)
    ]
    strength = "Each step says how to tell that it is done."
    met = share(len(faults), len(steps))
    return Probe("verifiability", "done_criteria", "Steps with no done criterion", faults, met, strength)
