"""Links into GitHub. Evalsite itself never calls it."""

import re
from urllib.parse import urlencode

from dashboards.models import Occurrence, Repository, Topic
from evaluations.models import Project
from evaluations.writers.parts import literal

_LONGEST_URL = 7000  # GitHub refuses addresses of about 8 KB.


def repository_url(text: str) -> str | None:
    """Return a GitHub repository's address, from owner/name, or any address within the repository."""
    match = re.fullmatch(
        r"(?:(https?://[\w.:-]+)/|git@([\w.-]+):|github\.com/)?([\w-][\w.-]*/[\w.-]+?)(?:\.git)?(?:[/?#].*)?", text
    )
    return f"{match[1] or 'https://' + (match[2] or 'github.com')}/{match[3]}" if match else None


def set_repository(project: Project, url: str) -> None:
    if url:
        Repository.objects.update_or_create(project=project, defaults={"url": url})
    else:
        Repository.objects.filter(project=project).delete()


def new_issue_url(topic: Topic, page_url: str) -> str | None:
    stored = Repository.objects.filter(project_id=topic.project_id).values_list("url", flat=True).first()
    repository = stored or repository_url(topic.pull_request)
    if not repository:
        return None
    mentions = Occurrence.objects.filter(wording__topic=topic)
    fields = mentions.order_by("-run__occurred_at").values_list("said", flat=True).first() or {}
    facts = {
        "File": topic.file,
        "Current behaviour": fields.get("current_behavior"),
        "Desired behaviour": fields.get("desired_behavior"),
        "Metric to watch": topic.watching,
        "Runs that recommend it": mentions.values("run").distinct().count(),
    }
    body = "\n\n".join(
        [f"From Evalsite: {page_url}", *(f"**{label}:** {literal(text)}" for label, text in facts.items() if text)]
    )
    while len(url := f"{repository}/issues/new?{urlencode({'title': topic.title[:200], 'body': body})}") > _LONGEST_URL:
        body = body[: len(body) * 3 // 4]
    return url
