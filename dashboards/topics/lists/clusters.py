"""Clusters of topics that may be one, for a person to confirm."""

from dashboards.models import Topic
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.ranking import topics_of
from dashboards.topics.lists.suggestions import Suggestion
from evaluations.models import Project

MOST = 9  # Beside the first, so that each has a key.


def clusters(project: Project, kind: str) -> list[tuple[int, list[Suggestion]]]:
    """Return each topic that is still to triage with what may repeat it, the strongest cluster first.

    Those that are likely to repeat it are in no later cluster, and no two in a cluster are known to differ.
    """
    similar, known = suggestions.stored_suggestions(project, kind, most=MOST), suggestions.Distinctions(project)
    waiting = topics_of(project, Topic.Kind(kind)).filter(triaged=False).values_list("pk", flat=True)
    # Of a pair the newer one leads, since it is the one to file.
    seeds = sorted((pk for pk in waiting if similar.get(pk)), key=lambda pk: (-_strength(similar[pk]), -pk))
    offered: set[int] = set()
    found = []
    for seed in seeds:
        if seed not in offered:
            cluster = _cluster(seed, similar, known)
            offered.update(one.topic for one in cluster if one.likely)
            found.append((seed, cluster))
    return found


def _strength(nearest: list[Suggestion]) -> float:
    return round(sum(one.score for one in nearest if one.likely) or max(one.score for one in nearest), 5)


def _cluster(seed: int, similar: dict[int, list[Suggestion]], known: suggestions.Distinctions) -> list[Suggestion]:
    """Return the seed's likely repeats, their likely repeats, and a few of its nearest that are not likely."""
    candidates = [one for one in similar[seed] if one.likely]
    candidates += [far for near in candidates for far in similar.get(near.topic, ()) if far.likely]
    candidates += similar[seed][: suggestions.SHOWN]
    cluster: list[Suggestion] = []
    for candidate in sorted(candidates, key=lambda one: -one.score):
        taken = [seed, *(one.topic for one in cluster)]
        if candidate.topic not in taken and not any(known.differ(candidate.topic, pk) for pk in taken):
            cluster.append(candidate)
        if len(cluster) == MOST:
            break
    return cluster
