"""The likeliest repeats of each topic, less those that people have ruled out."""

from collections.abc import Collection
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q

from dashboards import schedule
from dashboards.models import Decision, Likeness, Occurrence, Stamp, Topic, TopicCount, Wording
from evaluations.core.report import REPORTED, fingerprint
from evaluations.models import Project

if TYPE_CHECKING:
    from dashboards.analysis.text.similarity import Method

SHOWN = 3
MOST_TEXTS = 3000
Nearest = dict[int, list[tuple[int, float, bool]]]  # By topic, as in `Likeness.nearest`.


class Suggestion(NamedTuple):
    topic: int
    score: float
    likely: bool


class Update(NamedTuple):
    """Suggestions that have been worked out and not yet stored."""

    kind: str
    source: dict[str, str]
    nearest: Nearest


def _wants_minilm() -> bool:
    return settings.SIMILARITY != "tfidf" and all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def fetch_model() -> str | None:
    """Download MiniLM if it is wanted and absent, and say what went wrong. Pages never do this; commands do."""
    if not _wants_minilm():
        return None
    from dashboards.analysis.text import minilm

    try:
        if not minilm.is_in(settings.MINILM_FOLDER):
            minilm.download(settings.MINILM_FOLDER)
    except Exception as error:
        return f"{minilm.REPOSITORY} could not be downloaded, so similarity uses TF-IDF: {error}"
    return None


def follow_method() -> None:
    """Queue a refresh for each project whose suggestions were made before MiniLM was switched on or off."""
    for stamp in Stamp.objects.filter(name=f"suggestions {Topic.Kind.BUG}").select_related("project"):
        if (stamp.source["method"] != "TF-IDF") != _wants_minilm():
            schedule.refresh_later(stamp.project)


def method() -> "Method":
    from dashboards.analysis.text import minilm, similarity

    ready = _wants_minilm() and minilm.is_in(settings.MINILM_FOLDER)
    return minilm.method(settings.MINILM_FOLDER) if ready else similarity.TFIDF


def suggestions(project: Project, kind: str) -> dict[int, list[Suggestion]]:
    """Return each topic's likeliest repeats as of now. They are worked out here if the stored ones are old."""
    update = work_out(project, kind)
    return _best(project, update.nearest) if update else stored_suggestions(project, kind)


def stored_suggestions(
    project: Project, kind: str, topics: Collection[int] | None = None, most: int = SHOWN
) -> dict[int, list[Suggestion]]:
    """Return the likeliest repeats that the last refresh found. Pages use this, and so never wait for similarity."""
    rows = Likeness.objects.filter(topic__project=project, topic__kind=kind)
    rows = rows if topics is None else rows.filter(topic__in=topics)
    return _best(project, dict(rows.values_list("topic", "nearest")), most)


def stored_method(project: Project, kind: str) -> str:
    """Return the name of the method behind the stored suggestions, if there are any."""
    return str(_stored_source(project, kind).get("method", ""))


def _stored_source(project: Project, kind: str) -> dict[str, str]:
    return project.stamps.filter(name=f"suggestions {kind}").values_list("source", flat=True).first() or {}


def work_out(project: Project, kind: str) -> Update | None:
    """Compare the topics' texts, unless the stored rows came from these very texts."""
    texts, chosen = _texts(project, kind), method()
    source = {"method": chosen.name, "texts": fingerprint(texts)}
    if source == _stored_source(project, kind):
        return None
    from dashboards.analysis.text.similarity import neighbours

    nearest = {}
    for topic, others in neighbours(texts, chosen).items():
        nearest[topic] = [(other, score, score >= chosen.likely) for other, score in others]
    return Update(kind, source, nearest)


def store(project: Project, update: Update) -> None:
    Likeness.objects.filter(topic__project=project, topic__kind=update.kind).delete()
    Likeness.objects.bulk_create(Likeness(topic_id=pk, nearest=nearest) for pk, nearest in update.nearest.items())
    project.stamps.update_or_create(name=f"suggestions {update.kind}", defaults={"source": update.source})


def catch_up(project: Project, kind: str) -> None:
    """Store what a refresh job would. With no server to run one, each command would compare the texts again."""
    if update := work_out(project, kind):
        with transaction.atomic():
            project.lock()
            if fingerprint(_texts(project, kind)) == update.source["texts"]:
                store(project, update)


def _texts(project: Project, kind: str) -> tuple[tuple[int, str], ...]:
    # One text for each mask is enough, and the newest come first.
    occurs = Exists(Occurrence.objects.filter(wording=OuterRef("pk")))
    in_use = Wording.objects.filter(occurs | Q(topic__origin=Topic.Origin.PERSON), project=project, topic__kind=kind)
    in_use = in_use.exclude(topic__origin__in=(Topic.Origin.LINT, Topic.Origin.CHECK))
    latest = in_use.values("topic", "mask").annotate(newest=Max("pk")).order_by("-newest").values("newest")[:MOST_TEXTS]
    rows = Wording.objects.filter(pk__in=latest).order_by("pk").values_list("topic", "text", "context")
    return tuple((topic, f"{text} {context}"[:2000]) for topic, text, context in rows)


class Distinctions:
    """Which topics are known to differ: people have said so, or both are the rules', which never reword a finding."""

    def __init__(self, project: Project) -> None:
        by_rules = Exists(TopicCount.objects.filter(topic=OuterRef("pk")).exclude(judge=REPORTED))
        rows = list(project.topics.values_list("pk", "merged_into", by_rules))
        self.merged_into = {pk: merged_into for pk, merged_into, _ in rows}
        self._by_rules = {pk for pk, _, is_rules in rows if is_rules}
        self._ruled_out: set[frozenset[int]] = set()
        self._parted: set[frozenset[int]] = set()
        actions = (Decision.Action.SPLIT, Decision.Action.REJECT, Decision.Action.LEAVE)
        rulings = Decision.objects.filter(topic__project=project, action__in=actions, others__isnull=False)
        for action, one, other in rulings.values_list("action", "topic", "others"):
            pairs = self._parted if action == Decision.Action.LEAVE else self._ruled_out
            pairs.add(frozenset((self.current(one), self.current(other))))

    def current(self, topic: int) -> int:
        while self.merged_into.get(topic):
            topic = self.merged_into[topic]
        return topic

    def are_ruled_out(self, one: int, other: int) -> bool:
        return frozenset((one, other)) in self._ruled_out

    def were_parted(self, one: int, other: int) -> bool:
        """Say whether someone moved one of them out of the other's problem."""
        return frozenset((one, other)) in self._parted

    def differ(self, one: int, other: int) -> bool:
        return self.are_ruled_out(one, other) or (one in self._by_rules and other in self._by_rules)


def _best(project: Project, nearest: Nearest, most: int = SHOWN) -> dict[int, list[Suggestion]]:
    """Return the first few of each topic's nearest, allowing for what people have merged or ruled out since."""
    known = Distinctions(project)
    best: dict[int, list[Suggestion]] = {}
    for topic, others in nearest.items():
        passed_over, best[topic] = {topic}, []
        for other, score, likely in others:
            other = known.current(other)
            if other in known.merged_into and other not in passed_over and not known.differ(topic, other):
                best[topic].append(Suggestion(other, score, likely))
                passed_over.add(other)
            if len(best[topic]) == most:
                break
    return best
