"""Which topics are about a skill or a file that no longer exists. Only an upload can show that."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from dashboards.models import Topic
from evaluations.models import Project, Snapshot


def path_of(topic: Topic) -> str:
    """Return a topic's file, from its repo's root where it is a skill's."""
    file = topic.file.strip("` ").replace("\\", "/").removeprefix("./")
    is_whole = topic.origin == Topic.Origin.LINT or not topic.skill or f"/{topic.skill}/" in f"/{file}"
    return file if is_whole or not file else f"{topic.skill}/{file}"


def gone_among(project: Project, topics: Sequence[Topic]) -> dict[int, str]:
    """Return the path that is gone, by topic."""
    paths = {topic.pk: path for topic in topics if (path := path_of(topic) or topic.skill)}
    enclosing = {}
    for pk, path in paths.items():
        bare = re.split(r"(?<=\w)[:#]| \(", path)[0]  # Without a line's number or a section's name.
        enclosing[pk] = [path, bare, *map(str, PurePosixPath(bare).parents)]
    gone = _gone_paths(project, {place for places in enclosing.values() for place in places})
    by_topic = {}
    for pk, places in enclosing.items():
        if missing := gone.intersection(places):
            by_topic[pk] = min(missing, key=len)
    return by_topic


def _gone_paths(project: Project, places: set[str]) -> set[str]:
    """Return what has been removed: agents, commands, skills, and the files of the skills among `places`."""
    is_gone = dict(project.file_changes.order_by("pk").values_list("path", "is_gone"))
    skills = {}
    for pk, key, lacking, current in project.artifacts.filter(kind="skill").values_list(
        "pk", "key", "is_gone", "snapshot"
    ):
        is_gone[key] = lacking
        if key in places and not lacking:
            skills[pk] = key, current
    ever, now = defaultdict(set), {}
    for pk, skill, manifest in Snapshot.objects.filter(artifact__in=skills).values_list("pk", "artifact", "manifest"):
        ever[skill].update(manifest)
        if pk == skills[skill][1]:
            now[skill] = manifest.keys()
    removed = {f"{skills[skill][0]}/{file}" for skill, files in now.items() for file in ever[skill] - files}
    return removed | {path for path, lacking in is_gone.items() if lacking}
