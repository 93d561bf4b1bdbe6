"""The likeliest repeats of each topic, less those that people have ruled out."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.db.models import Exists, Max, OuterRef

from dashboards import caching
from dashboards.models import Decision, Occurrence, Wording
from evaluations.models import Project

if TYPE_CHECKING:
    from dashboards.analysis.text.similarity import Method

SHOWN = 3
MOST_TEXTS = 3000


class Suggestion(NamedTuple):
    topic: int
    score: float
    likely: bool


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


def method() -> "Method":
    from dashboards.analysis.text import minilm, similarity

    ready = _wants_minilm() and minilm.is_in(settings.MINILM_FOLDER)
    return minilm.method(settings.MINILM_FOLDER) if ready else similarity.TFIDF


def suggestions(project: Project, kind: str) -> dict[int, list[Suggestion]]:
    chosen, ruled_out = method(), _ruled_out(project, kind)
    nearest = caching.remembered(project, ("nearest", kind, chosen.name), lambda: _nearest(project, kind, chosen))
    doubted = {topic for pair in ruled_out for topic in pair}

    def best(topic: int, others: list[tuple[int, float]]) -> list[Suggestion]:
        if topic in doubted:
            others = [pair for pair in others if frozenset((topic, pair[0])) not in ruled_out]
        return [Suggestion(other, score, score >= chosen.likely) for other, score in others[:SHOWN]]

    return {topic: best(topic, others) for topic, others in nearest.items()}


def _nearest(project: Project, kind: str, chosen: "Method") -> dict[int, list[tuple[int, float]]]:
    from dashboards.analysis.text.similarity import neighbours

    # One text for each mask is enough, and the newest come first.
    said = Exists(Occurrence.objects.filter(wording=OuterRef("pk")))
    seen = Wording.objects.filter(said, project=project, topic__kind=kind)
    latest = seen.values("topic", "mask").annotate(newest=Max("pk")).order_by("-newest").values("newest")[:MOST_TEXTS]
    rows = Wording.objects.filter(pk__in=latest).order_by("pk").values_list("topic", "text", "context")
    return neighbours(tuple((topic, f"{text} {context}"[:2000]) for topic, text, context in rows), chosen)


def _ruled_out(project: Project, kind: str) -> set[frozenset[int]]:
    merged = dict(project.topics.filter(kind=kind).exclude(merged_into=None).values_list("pk", "merged_into"))

    def current(topic: int) -> int:
        while topic in merged:
            topic = merged[topic]
        return topic

    rulings = Decision.objects.filter(topic__project=project, topic__kind=kind).exclude(action=Decision.Action.MERGE)
    return {frozenset(map(current, pair)) for pair in rulings.values_list("topic", "others")}
