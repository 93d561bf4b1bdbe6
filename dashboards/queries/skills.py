"""What is certain about skills, and what has changed in each since its last version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import OuterRef, Q, Subquery

from evaluations.judges import rules
from evaluations.models import Artifact, Project, Run, Snapshot
from evaluations.text.phrasing import counted, first_few

_COUNTS = {"skill_missing_files": "missing file", "skill_duplicated_words": "repeated word"}


@dataclass(frozen=True)
class Version:
    snapshot: Snapshot
    run: Run | None  # The rules', which counted its missing files and its repeats.

    @property
    def words(self) -> int | None:
        return self.snapshot.metrics.get("skill_word_count")  # type: ignore[no-any-return]

    @property
    def missing_files(self) -> int | None:
        return self.count("skill_missing_files")

    @property
    def repeated_words(self) -> int | None:
        return self.count("skill_duplicated_words")

    def count(self, metric: str) -> int | None:
        number = self.run.numbers.get(metric) if self.run else None
        return None if number is None else int(number)

    @property
    def faults(self) -> list[dict[str, str]]:
        """Return what is wrong with the file and its frontmatter."""
        return [finding for finding in self.snapshot.findings if finding["level"] != "note"]

    @property
    def gravity(self) -> tuple[int, ...]:
        errors = sum(finding["level"] == "error" for finding in self.faults)
        return errors, self.missing_files or 0, len(self.faults), self.repeated_words or 0, self.words or 0


@dataclass(frozen=True)
class Facts:
    now: Version
    before: Version | None

    @property
    def changes(self) -> list[str]:
        """Return what can be counted of the change from the last version."""
        return list(_changes(self.before, self.now)) if self.before else []

    @property
    def file_changes(self) -> list[str]:
        old, new = (set(version.snapshot.manifest) for version in (self.before or self.now, self.now))
        sets = {"Added": sorted(new - old), "Removed": sorted(old - new)}
        return [f"{verb} {first_few(paths, 4, 80)}" for verb, paths in sets.items() if paths]

    @property
    def score_changes(self) -> list[str]:
        old, new = self.before and self.before.run, self.now.run
        if not (old and new):
            return []
        pairs = [(c.title, old.scores.get(c.key), new.scores.get(c.key)) for c in new.rules.criteria]
        return [f"{title} {a:g} → {b:g}" for title, a, b in pairs if a is not None and b is not None and a != b]


def _changes(old: Version, new: Version) -> Iterator[str]:
    were, are = ({finding["code"].replace("_", " ") for finding in version.faults} for version in (old, new))
    yield from (f"New fault: {code}" for code in sorted(are - were))
    yield from (f"Mended: {code}" for code in sorted(were - are))
    pairs = [(noun, old.count(metric), new.count(metric)) for metric, noun in _COUNTS.items()]
    for noun, before, after in (*pairs, ("word", old.words, new.words)):
        if before is not None and after is not None and before != after:
            yield counted(abs(after - before), f"{'more' if after > before else 'fewer'} {noun}")


def facts_of(project: Project, skills: Sequence[Artifact]) -> dict[int, Facts]:
    """Return each skill's facts, by its id, in a fixed number of queries."""
    earlier = Q(occurred_at__lt=OuterRef("occurred_at")) | Q(occurred_at=OuterRef("occurred_at"), pk__lt=OuterRef("pk"))
    last = Snapshot.objects.filter(earlier, artifact=OuterRef("artifact")).order_by("-occurred_at", "-pk")
    current = Snapshot.objects.filter(pk__in=[skill.snapshot_id for skill in skills])
    before = dict(current.values_list("pk", Subquery(last.values("pk")[:1])))
    wanted = {*before, *before.values()} - {None}
    snapshots = Snapshot.objects.defer("manifest", "details").in_bulk(wanted)
    runs = {run.snapshot_id: run for run in project.runs.filter(snapshot__in=wanted, judge=rules.NAME).order_by("pk")}
    versions = {pk: Version(snapshot, runs.get(pk)) for pk, snapshot in snapshots.items()}
    return {s.pk: Facts(versions[s.snapshot_id], versions.get(before[s.snapshot_id])) for s in skills if s.snapshot_id}
