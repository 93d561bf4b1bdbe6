"""Tools for problems, bugs and recommendations."""

from typing import Annotated, Any, Literal

from django.db import transaction
from pydantic import Field

from dashboards.api.common.auth import author
from dashboards.api.common.inputs import Body, Day, Id, Words, one_of
from dashboards.api.work import topics as operations
from dashboards.api.work.topic_shapes import BugChange, NewRecommendation, Priority, RecommendationChange, Way
from dashboards.mcp.answers import Answer, Paged, paged, quoted, short
from dashboards.mcp.tools import Call, tool
from dashboards.models import Decision, Topic
from dashboards.models.topics import MACHINE_MARK
from dashboards.services import work
from dashboards.services.actions import own_work
from dashboards.topics import changes, merging
from dashboards.topics.by_model import batches, rulings
from dashboards.topics.by_model.asking import Ruling
from dashboards.topics.fixes import cautions, sides
from dashboards.topics.lists import history
from dashboards.topics.lists.ranking import searched, topics_of
from dashboards.topics.lists.spread import NOWHERE, stored_spreads
from dashboards.topics.problems.fix_first import fix_first, problem_of
from dashboards.topics.problems.problem import Problem
from evaluations.core.errors import NotFound, Refusal
from evaluations.core.labels import is_hash
from evaluations.readers.fields.basics import filled
from evaluations.text.printing import timestamp

Kind = Literal["bug", "recommendation"]
_STATUSES = [status for statuses in Topic.STATUSES.values() for status in statuses]
_OUTCOMES = {
    rulings.MERGED: "The two are now one. undo_decision reverses it.",
    rulings.MOVED: "They are under one problem, and stay separate items. undo_decision reverses it.",
    rulings.HELD_BACK: "Nothing changed, since a person has ruled otherwise. Leave these two apart.",
    "unchanged": "Nothing needed to change. It no longer counts as ungrouped.",
}


class Problems(Paged):
    limit: int = Field(5, ge=1, le=50)


class Listing(Paged):
    limit: int = Field(20, ge=1, le=50)
    kind: Kind | None = None
    status: Annotated[str, one_of(["to_do", "any", "regressed", "past", *_STATUSES])] = "to_do"
    q: Words = Field("", description="Words in its title or file.")
    ungrouped: bool = Field(False, description="Only those that no model or agent has ruled on with merge_work.")


class Item(Body):
    id: Id


class NewItem(NewRecommendation):
    kind: Kind


class Update(Item):
    status: Annotated[str, one_of(_STATUSES)] | None = None
    owner: Words | None = Field(None, description="A name. Empty clears it.")
    commit: Words | None = Field(None, description="The hash of the fix's commit.")
    fixed_at: Words | None = Field(None, description="When it shipped. Default: now.")
    priority: Priority | None = None
    due: Day | None = None
    measure: Words | None = Field(None, description="The metric or criterion that the fix should move.")
    better: Way | None = None
    comment: str = Field("", max_length=10_000)


class Match(Item):
    match: Id | None = Field(description="The item about the same thing going wrong, or null if there is none.")
    is_repeat: bool = Field(True, description="False for a bug and its remedy, or for two remedies of one fault.")
    reason: str = Field(max_length=400, pattern=r"\S", description="One sentence, which people will read.")


class Undoing(Body):
    decision: Id


def _topic(call: Call, pk: int) -> Topic:
    if topic := call.project.topics.select_related("owner").filter(pk=pk).first():
        return topic
    raise NotFound(f"This project has no bug or recommendation {pk}. next_problems and list_work give the ids.")


def _problem(call: Call, problem: Problem) -> Answer:
    entry = work.problem_json(problem)
    as_they_are = ("id", "group", "runs", "of", "priority", "due", "owner", "bugs", "recommendations")
    answer = filled(**{key: short(entry[key]) for key in as_they_are})
    texts = {key: entry[key] for key in ("title", "why", "files", "measure", "evidence")}
    texts["series"] = problem.series
    return answer | {"url": call.link(entry["url"])} | quoted(**texts, trend=[p["value"] for p in entry["trend"]])


def _item(call: Call, topic: Topic, **texts: Any) -> Answer:
    facts = {"id": topic.pk, "kind": topic.kind, "status": topic.state, "priority": int(topic.priority)}
    facts |= filled(owner=topic.owner and topic.owner.name, commit=topic.commit, verdict=topic.verdict)
    facts |= filled(merged_into=topic.merged_into_id, fixed_at=topic.fixed_at and timestamp(topic.fixed_at))
    return facts | {"url": call.link(topic.get_absolute_url())} | quoted(title=topic.title, file=topic.file, **texts)


def _with_verdict(call: Call, topic: Topic, **texts: Any) -> Answer:
    if not topic.watched_since:
        warnings = [*cautions.before_shipping(topic), *filter(None, [topic.question])]
        count = cautions.plain_count(topic, topic.fixed_at) if topic.fixed_at else ""
        return _item(call, topic, measure=topic.watching, plain_count=count, warnings=warnings, **texts)
    verdict = operations.verdict_of(topic, "")
    texts |= {side: [point["value"] for point in verdict[side]] for side in ("before", "after")}
    texts |= {key: verdict[key] for key in ("plain_count", "warnings")}
    return _item(call, topic, measure=topic.watching, **texts) | {key: verdict[key] for key in ("verdict", "is_final")}


@tool()
def next_problems(call: Call, asked: Problems) -> Answer:
    """List what to fix first, best first. Each problem has the `id` of the item to act on, why it is there, its files
    and what runs said of it. It was seen in `runs` of the last `of`. Give its `series` to compare_versions.
    """
    listing = fix_first(call.project, fresh=True)
    answer = paged(listing.problems, asked, lambda problem: _problem(call, problem))
    advice = "Call get_work with the first id." if listing.problems else "Nothing is waiting. Push new runs, or stop."
    return answer | {"folded_away": listing.folded, "next": advice}


@tool()
def list_work(call: Call, asked: Listing) -> Answer:
    """List bugs and recommendations, the most pressing and then the newest first. By default, those still to do."""
    topics = call.project.topics.none()
    for kind in [asked.kind] if asked.kind else Topic.Kind.values:
        topics |= topics_of(call.project, kind)
    topics = searched(topics, asked.q, "" if asked.status == "any" else asked.status)
    if asked.ungrouped:
        topics = topics.filter(pk__in=batches.new_topics(call.project).values("pk"))
    page = paged(batches.with_detail(topics).order_by("priority", "-pk"), asked, lambda topic: topic)
    spreads = stored_spreads(call.project, call.project.topics.filter(pk__in=[topic.pk for topic in page["items"]]))
    items = [_item(call, t, detail=t.detail) | {"runs": spreads.get(t.pk, NOWHERE).runs} for t in page["items"]]
    return page | {"items": items}


@tool()
def get_work(call: Call, asked: Item) -> Answer:
    """Show a bug or a recommendation: what the latest runs said, its problem, and its history. Once it is shipped or
    resolved, `verdict` says whether its measure moved: improved, worse, not_shown or too_few_runs.
    """
    topic = _topic(call, asked.id)
    mentions = [{"run": mention.run_id, **filled(**mention.said)} for mention in history.mentions(topic)[:3]]
    events = [f"{event.author or 'Evalsite'}: {event.text}" for event in history.events(topic).reverse()[:5]]
    problem = _problem(call, problem_of(topic, fresh=True))
    problem["quoted"].pop("evidence", None)
    decisions = [_decision(decision) for decision in history.decisions(topic)[:5]]
    answer = _with_verdict(call, topic, mentions=mentions, latest_events=events)
    return answer | filled(problem=problem, decisions=decisions)


def _decision(decision: Decision) -> Answer:
    others = [other.pk for other in decision.others.all()]
    return {
        "id": decision.pk,
        "action": decision.action,
        "item": decision.topic_id,
        "others": others,
        "by": decision.author,
    }


@tool(writes=True)
def add_work(call: Call, asked: NewItem) -> Answer:
    """Add a bug, or a change to make, that no report has raised. With a `measure`, its fix will get a verdict."""
    return _with_verdict(call, own_work.add(call.project, author=author(call.request), **asked.model_dump()))


@tool(writes=True)
def update_work(call: Call, asked: Update) -> Answer:
    """Assign, prioritise or comment on an item, or record its fix: send the status shipped, with the `commit`. Only
    what is sent changes.
    """
    topic = _topic(call, asked.id)
    values = asked.model_dump(exclude_none=True, exclude={"id", "comment"})
    if not (values or asked.comment.strip()):
        raise Refusal("Nothing was sent to change. Give a status, an owner, a comment or another field.")
    commit = values.get("commit", "").strip()
    if commit and not (is_hash(commit) or call.project.runs.filter(sides.of_commit(commit)).exists()):
        raise Refusal("The server cannot see your repo. Send the hash that `git rev-parse HEAD` prints.")
    if asked.status in Topic.FIXED:
        values["status"] = topic.fixed_status
    if values.get("status", topic.status) not in topic.statuses:
        raise Refusal(f"Item {topic.pk} is a {topic.kind}, so its status is one of {', '.join(topic.statuses)}.")
    change = BugChange if topic.kind == Topic.Kind.BUG else RecommendationChange
    with transaction.atomic():
        operations.apply_change(call.request, topic, change(**values))
        if asked.comment.strip():
            changes.comment(_topic(call, asked.id), author(call.request), asked.comment.strip())
    return _with_verdict(call, _topic(call, asked.id))


@tool(writes=True)
def merge_work(call: Call, asked: Match) -> Answer:
    """Rule that an item from list_work concerns the same thing going wrong as another. Repeats are merged, and the rest
    share a problem. Sharing a component or some words is no match. It is recorded, and never overrides a person.
    """
    topic = _topic(call, asked.id)
    if asked.match is not None and _topic(call, asked.match) == topic:
        raise Refusal("An item cannot match itself. Send another item's id, or null.")
    ruling = Ruling(reason=" ".join(asked.reason.split()), match=asked.match, is_repeat=asked.is_repeat)
    made = Decision.objects.filter(topic__project=call.project)
    with transaction.atomic():
        call.project.lock()
        last = made.order_by("-pk").values_list("pk", flat=True).first() or 0
        outcome = next(iter(rulings.store_one(topic.current(), ruling, _signature(call))), "unchanged")
        decisions = [_decision(decision) for decision in made.filter(pk__gt=last).order_by("pk")]
    item = _item(call, _topic(call, asked.id).current())
    return {"outcome": outcome, "message": _OUTCOMES[outcome], "decisions": short(decisions), "item": item}


@tool(writes=True)
def undo_decision(call: Call, asked: Undoing) -> Answer:
    """Undo a merge or a move that an agent or a model made. merge_work and get_work give the decisions' ids."""
    decision = Decision.objects.filter(topic__project=call.project, pk=asked.decision).first()
    if decision is None:
        raise NotFound(f"This project has no decision {asked.decision}, or it was undone. get_work lists an item's.")
    if MACHINE_MARK not in decision.author:
        raise Refusal("A person made that decision. If it seems wrong, say so in a comment with update_work.")
    return _item(call, _topic(call, merging.undo(decision, _signature(call)).pk))


def _signature(call: Call) -> str:
    return f"agent:{author(call.request)}"[:150]
