"""The likeliest repeats of each topic, less those that people have ruled out."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import Max

from dashboards.models import Decision, Wording
from evaluations.models import Project

if TYPE_CHECKING:
    from dashboards.analysis.similarity import Method

SHOWN = 3
MOST_TEXTS = 3000


@dataclass(frozen=True)
class Suggestion:
    topic: int
    score: float
    likely: bool


def _wants_minilm() -> bool:
    return settings.SIMILARITY != "tfidf" and all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def fetch_model() -> str | None:
    """Download MiniLM if it is wanted and absent, and say what went wrong. Pages never do this; commands do."""
    if not _wants_minilm():
        return None
    from dashboards.analysis import minilm

    try:
        if not minilm.is_in(settings.MINILM_FOLDER):
            minilm.download(settings.MINILM_FOLDER)
    except Exception as error:
        return f"{minilm.REPOSITORY} could not be downloaded, so similarity uses TF-IDF: {error}"
    return None


def method() -> "Method":
    from dashboards.analysis import minilm, similarity

    ready = _wants_minilm() and minilm.is_in(settings.MINILM_FOLDER)
    return minilm.method(settings.MINILM_FOLDER) if ready else similarity.TFIDF


def suggestions(project: Project, kind: str) -> dict[int, list[Suggestion]]:
    from dashboards.analysis.similarity import neighbours

    # One text for each mask is enough, and the newest come first.
    seen = Wording.objects.filter(project=project, topic__kind=kind, occurrences__isnull=False)
    latest = seen.values("topic", "mask").annotate(newest=Max("pk")).order_by("-newest").values("newest")[:MOST_TEXTS]
    rows = Wording.objects.filter(pk__in=latest).order_by("pk").values_list("topic", "text", "context")
    chosen, ruled_out = method(), _ruled_out(project, kind)
    nearest = neighbours(tuple((topic, f"{text} {context}"[:2000]) for topic, text, context in rows), chosen)
    return {
        topic: [
            Suggestion(other, score, score >= chosen.likely)
            for other, score in found
            if frozenset((topic, other)) not in ruled_out
        ][:SHOWN]
        for topic, found in nearest.items()
    }


def _ruled_out(project: Project, kind: str) -> set[frozenset[int]]:
    merged = dict(project.topics.filter(kind=kind).exclude(merged_into=None).values_list("pk", "merged_into"))

    def current(topic: int) -> int:
        while topic in merged:
            topic = merged[topic]
        return topic

    rulings = Decision.objects.filter(topic__project=project, topic__kind=kind).exclude(action=Decision.Action.MERGE)
    return {frozenset(map(current, pair)) for pair in rulings.values_list("topic", "others")}
