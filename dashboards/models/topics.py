from collections.abc import Mapping
from datetime import datetime
from urllib.parse import urlencode

from django.db import models
from django.urls import reverse
from django.utils import timezone

from dashboards.analysis import fixes
from dashboards.analysis.measures import naming, targets
from evaluations.core.errors import quote
from evaluations.core.report import judge_title
from evaluations.models import Project, Run
from evaluations.models.common import sparse_index
from evaluations.rubrics import BUILT_IN

# A model signs its events and decisions "model:NAME", and an agent "agent:NAME". No username has a colon.
MACHINE_MARK = ":"
BY_MACHINE = models.Q(author__contains=MACHINE_MARK)


def series_title(series: Mapping[str, str]) -> str:
    rubric = BUILT_IN.get(series["rubric"])
    title = f"{rubric.title if rubric else series['rubric']} · {judge_title(series['judge'])}"
    return f"{title}, {series['subject'] or 'no subject'}" if "subject" in series else title


def series_query(series: Mapping[str, str]) -> str:
    return urlencode(sorted(series.items()))


class Topic(models.Model):
    """A bug or a recommendation: one thing that runs keep saying, in whatever words."""

    class Kind(models.TextChoices):
        BUG = "bug"
        RECOMMENDATION = "recommendation"

    class Origin(models.TextChoices):
        REPORT = "report"
        LINT = "lint"  # Advice from the skill rules.
        PERSON = "person"
        CHECK = "check"  # A check that a case of another tool's suite fails.

    class Priority(models.IntegerChoices):
        URGENT = 1
        HIGH = 2
        NORMAL = 3
        LOW = 4

    STATUSES = {
        "bug": ("open", "resolved", "ignored"),
        "recommendation": ("proposed", "accepted", "in_progress", "shipped", "dismissed"),
    }
    CLASSIFICATIONS = {"pipeline_bug": "Pipeline bug", "session_specific": "One-off"}
    FIXED = ("resolved", "shipped")
    SET_ASIDE = ("ignored", "dismissed")
    TO_DO = ("open", "proposed", "accepted", "in_progress")
    VERDICTS = {
        fixes.TOO_FEW: "Too few runs",
        fixes.IMPROVED: "Improved",
        fixes.WORSE: "Worse",
        fixes.NOT_SHOWN: "No clear change",
    }

    project = models.ForeignKey(Project, models.CASCADE, related_name="topics")
    kind = models.CharField(max_length=20, choices=Kind)
    title = models.TextField()
    status = models.CharField(max_length=20)
    owner = models.ForeignKey("Person", models.SET_NULL, null=True, blank=True, related_name="topics")
    fixed_at = models.DateTimeField(null=True, blank=True)  # When it was resolved or shipped.
    last_fixed_at = models.DateTimeField(null=True, blank=True)  # Kept while it is neither, in case it goes back.
    commit = models.CharField(max_length=200, blank=True)
    version = models.PositiveIntegerField(default=0)  # Counts people's changes, to notice two at once.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="merged")
    triaged = models.BooleanField(default=False)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.REPORT)
    read_by_model = models.BooleanField(default=False)  # A model has looked for its repeats, so it is not new.
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    due = models.DateField(null=True, blank=True)

    # Bugs only.
    classification = models.CharField(max_length=40, blank=True)
    regressed = models.BooleanField(default=False)
    check_name = models.TextField(blank=True, default="")
    is_past = models.BooleanField(default=False)  # A failed check that its suite's latest version does not have.

    # Recommendations only.
    file = models.TextField(blank=True)
    pull_request = models.URLField(max_length=500, blank=True)

    # What shows whether its fix worked. A bug may have no measure.
    series = models.JSONField(default=dict)  # The rubric, judge and perhaps subject whose runs are watched.
    measure = models.TextField(blank=True)
    better = models.CharField(
        max_length=10, blank=True, choices={way: way.title() for way in (naming.HIGHER, naming.LOWER)}
    )
    guessed = models.CharField(max_length=10, blank=True)  # "measure" or "direction", until a person settles it.
    verdict = models.CharField(max_length=20, blank=True, choices=VERDICTS)
    verdict_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "status"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse(self.kind, args=[self.project.slug, self.pk])

    @property
    def state(self) -> str:
        """Return the status as shown. People set the others; only runs make a bug regressed, or past."""
        if self.is_past and (self.status == "open" or self.regressed):
            return "past"
        return "regressed" if self.regressed else self.status

    @property
    def needs_work(self) -> bool:
        return (self.status in self.TO_DO or self.regressed) and not self.is_past

    @property
    def fixed_status(self) -> str:
        return "resolved" if self.kind == self.Kind.BUG else "shipped"

    @property
    def watched_since(self) -> datetime | None:
        """Return the date of its fix, if that gets a verdict. A bug's does once a person has settled its measure."""
        is_settled = self.kind != self.Kind.BUG or (self.measure and self.guessed != targets.MEASURE)
        return self.fixed_at if is_settled and self.status in self.FIXED else None

    @property
    def kind_of_bug(self) -> str:
        return self.CLASSIFICATIONS.get(self.classification, self.classification.replace("_", " "))

    @property
    def statuses(self) -> tuple[str, ...]:
        return self.STATUSES[self.kind]

    @property
    def skill(self) -> str:
        """Return the path of the skill that it is about, if it is about one."""
        is_skill = self.series and self.project.rubric(self.series["rubric"]).grades == "skill"
        return str(self.series.get("subject", "")) if is_skill else ""

    @property
    def is_overdue(self) -> bool:
        return bool(self.due and self.due < timezone.localdate() and self.needs_work)

    @property
    def series_title(self) -> str:
        return series_title(self.series)

    @property
    def series_query(self) -> str:
        return series_query(self.series)

    @property
    def watching(self) -> str:
        """Return the measure in words, with its direction and whatever about it is a guess."""
        remarks = [f"{self.better} is better"] if self.better else []
        if self.guessed == targets.MEASURE or (self.guessed and self.better):
            remarks.append(f"the {self.guessed} is a guess")
        return f"{self.measure} ({'; '.join(remarks)})" if remarks else self.measure

    @property
    def question(self) -> str:
        """Return what a person has yet to settle about the measure, if anything."""
        if self.kind == self.Kind.BUG and not (self.measure and self.fixed_at):
            return ""
        if self.kind == self.Kind.BUG and self.guessed == targets.MEASURE:
            return f"This bug seems to concern {self.measure}. Watch that, to get a verdict on the fix?"
        if self.guessed == targets.MEASURE and self.origin == self.Origin.PERSON:
            return f"No measure was named, so watching {self.measure} is a guess. Is that the one?"
        if self.guessed == targets.MEASURE:
            return f"The report names no one clear measure, so watching {self.measure} is a guess. Is that the one?"
        if self.measure and not self.better:
            return f"Is {self.measure} better higher or lower? There is no verdict until someone says."
        if self.guessed:
            return f"That {self.better} is better for {self.measure} is a guess. Is it right?"
        return ""

    def family(self) -> list[int]:
        """Return its id, and those of all that have been merged into it."""
        ids, newest = [], [self.pk]
        while newest:
            ids += newest
            newest = list(Topic.objects.filter(merged_into__in=newest).values_list("pk", flat=True))
        return ids

    def current(self) -> "Topic":
        """Return the topic that stands for this one, after any merges."""
        topic = self
        while topic.merged_into:
            topic = topic.merged_into
        return topic


class Wording(models.Model):
    """One exact text and the topic that it belongs to. This is how merges and splits are remembered."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="wordings")
    key = models.CharField(max_length=64)
    mask = models.CharField(max_length=64)  # Shared by texts that differ only in numbers, ids and paths.
    mask_version = models.PositiveSmallIntegerField()
    change = models.CharField(max_length=64, null=True)  # noqa: DJ001  (shared by advice that asks for one change)
    apart = models.BooleanField(default=False)  # Split from the others with its mask, so new ones do not follow it.
    text = models.TextField()
    context = models.TextField(blank=True)  # The reproduction or the behaviour, which helps similarity.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_wording_per_key")]
        indexes = [models.Index(fields=["project", "mask"]), sparse_index("change", "wordings_by_change")]

    def __str__(self) -> str:
        return self.text


class Occurrence(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="occurrences")
    wording = models.ForeignKey(Wording, models.CASCADE, related_name="occurrences")
    said = models.JSONField()  # The report's own `Bug` or `Recommendation`.

    def __str__(self) -> str:
        return str(self.said.get("description") or self.said["title"])


class Event(models.Model):
    """A comment, or a change to one field."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="events")
    author = models.CharField(max_length=150, blank=True)  # Empty when Evalsite did it.
    field = models.CharField(max_length=20, blank=True)
    text = models.TextField()
    version = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class Decision(models.Model):
    """A merge, a split, a ruling that two topics differ, or a move between problems, with what it takes to undo it."""

    class Action(models.TextChoices):
        MERGE = "merge"  # `topic` went into the one of `others`.
        SPLIT = "split"  # `topic` came out of it.
        REJECT = "reject"
        JOIN = "join"  # `topic` went under the problem of the one of `others`.
        LEAVE = "leave"  # `topic` left the problem of `others`, and became one of its own.

    MOVES = (Action.JOIN, Action.LEAVE)

    action = models.CharField(max_length=10, choices=Action)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="decisions")
    others = models.ManyToManyField(Topic, related_name="decisions_about")
    wordings = models.ManyToManyField(Wording, related_name="+")
    inherited = models.JSONField(default=dict)  # By field, what a merge changed on the topic that stayed: from and to.
    author = models.CharField(max_length=150)  # Empty when Evalsite did it.
    reason = models.TextField(blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.action} of topic {self.topic_id}"

    @property
    def sentence(self) -> str:
        others = ", ".join(quote(other.title, 60) for other in self.others.all()[:3])
        return f"{quote(self.topic.title, 60)} {self.verb} {others}".strip()

    @property
    def verb(self) -> str:
        """Return what stands between its topic and the others, in a sentence."""
        return {
            "merge": "merged into",
            "split": "split from",
            "reject": "marked different from",
            "join": "put under the problem of",
            "leave": "moved out of the problem of",
        }[self.action]
