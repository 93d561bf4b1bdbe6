"""Grouping by the configured model, at once or as a job."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass

from django.db import transaction

from dashboards import schedule
from dashboards.topics.by_model import asking, batches, rulings
from evaluations.jobs import queue
from evaluations.judges.model.errors import JudgeFailed
from evaluations.models import Job, Project
from evaluations.services.judging import model_config
from evaluations.text.phrasing import counted

USUAL_MOST = 240


@dataclass(frozen=True)
class Outcome:
    model: str
    read: int = 0
    merged: int = 0
    moved: int = 0
    held_back: int = 0  # Rulings that went against a person's.
    left: int = 0  # New topics that were past the limit.

    def __str__(self) -> str:
        if not (self.read or self.left):
            return "Nothing is new since the last grouping."
        done = f"{self.model} read {counted(self.read, 'new item')}: it merged {self.merged:,} as repeats, and put "
        sentences = [f"{done}{self.moved:,} under a problem."]
        if self.held_back:
            sentences.append(f"Not followed, since people had decided otherwise: {counted(self.held_back, 'ruling')}.")
        if self.left:
            sentences.append(f"Still unread: {self.left:,}. Group again to go on.")
        return " ".join(sentences)


def group(project: Project, most: int = USUAL_MOST, before_commit: Callable[[], None] = lambda: None) -> Outcome:
    """Have the model read the newest `most` topics that it has not read. Each batch is stored whole or not at all."""
    config = model_config()
    done: Counter[str] = Counter()
    for new, known in batches.batches(project, config, most):
        try:
            reply = asking.ask(config, new, known)
        except JudgeFailed as failure:
            kept = f"The {counted(done['read'], 'item')} before that stay grouped." if done else "Nothing was changed."
            raise JudgeFailed(f"{failure} {kept}") from failure
        with transaction.atomic():
            project.lock()
            done += rulings.store(project, reply, config.name)
            before_commit()
    return Outcome(config.name, **done, left=batches.new_topics(project).count())


def start(project: Project, most: int = USUAL_MOST) -> Job:
    model_config()  # Refuses if there is no model.
    with transaction.atomic():
        project.lock()
        return schedule.group_later(project, most=most)


def set_after_upload(project: Project, is_on: bool) -> None:
    if is_on:
        model_config()
    project.groups_after_upload = is_on
    Project.objects.filter(pk=project.pk).update(groups_after_upload=is_on)


def run(job: Job, claim: queue.Claim) -> None:
    outcome = group(job.project, job.arguments.get("most", USUAL_MOST), claim.confirm)
    with transaction.atomic():
        claim.confirm(finished=True)
        Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"outcome": asdict(outcome)})


def state_of(job: Job) -> dict[str, object]:
    """Return how a grouping job stands, with its outcome's counts once it is done."""
    outcome = job.arguments.get("outcome")
    message = str(Outcome(**outcome)) if outcome else job.error
    return {"id": job.pk, "status": job.status, "message": message, **(outcome or {})}


def latest(project: Project) -> Job | None:
    return project.jobs.filter(kind="group").order_by("pk").last()
