"""Picks the two versions to compare, where a person has named one of them or neither."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet
from pandas import DataFrame

from dashboards.analysis.versions import COMMIT_KEYS, Version, last_pairs, last_versioned_row, versions_in
from dashboards.queries.filters import Series
from dashboards.queries.frames import run_frame
from dashboards.versions import sides
from dashboards.versions.comparison import Comparison
from dashboards.versions.sides import Labels, Side, having
from evaluations.core.errors import Refusal, quote
from evaluations.core.labels import is_same_commit
from evaluations.models import Run


@dataclass
class Lineup:
    """The versions among some runs of a series, oldest first. `by` is a label to use in place of the version."""

    series: Series
    runs: QuerySet[Run]
    by: str = ""

    @cached_property
    def frame(self) -> DataFrame:
        return run_frame(self.series, self.runs, label=self.by)

    @property
    def versions(self) -> list[Version]:
        return versions_in(self.frame, self.by).listed

    @cached_property
    def pinned(self) -> str:
        return sides.baseline_of(self.series.project, self.by)

    @property
    def baseline(self) -> Version | None:
        return self.named(self.pinned)

    def named(self, name: str) -> Version | None:
        for version in self.versions:
            if name in version.spellings or (self.by in COMMIT_KEYS and is_same_commit(name, version.name)):
                return version
        return None

    def pick(self, base_name: str = "", new_name: str = "") -> tuple[Version, Version]:
        """Return the base and the new version. By default those are the baseline or the one before, and the latest."""
        what = self.by or "version"
        base, new = self.named(base_name), self.named(new_name)
        for name, version in ((base_name, base), (new_name, new)):
            if name and version is None:
                raise Refusal(f"None of these runs has the {what} {quote(name)}.")
        if len(self.versions) < 2:
            raise Refusal(
                f"It takes runs of two {what}s to compare, and these have {len(self.versions)}. "
                f"Give each upload a label such as {self.by or 'commit'}=VALUE."
            )
        new = new or next(version for version in reversed(self.versions) if version != base)
        if base is None:
            place = self.versions.index(new)
            if self.baseline in (None, new) and not place:
                raise Refusal(f"{quote(new.title)} is the first {what}, so choose one to compare it with.")
            base = self.baseline if self.baseline and self.baseline != new else self.versions[place - 1]
        if base == new:
            raise Refusal(f"Both sides are {quote(new.title)}. Choose two different {what}s.")
        return base, new

    def side(self, version: Version) -> Side:
        if self.by:
            return Side(
                version.title, self.runs.filter(having(self.by, version.spellings)), {self.by: [version.name]}, True
            )
        by_commit = having("commit", version.spellings) & ~having("version")
        return Side(version.title, self.runs.filter(having("version", version.spellings) | by_commit), is_version=True)

    def compare(self, base: Version, new: Version) -> Comparison:
        return Comparison(self.series, self.side(base), self.side(new))

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Return the ids of each case's last two runs, the latest pair last. Repeats of one version are no pair."""
        return [(before, after) for before, after, _ in last_pairs(self.frame, self.series.rubric)]

    @property
    def unversioned_pairs(self) -> list[tuple[int, int]]:
        """Return the `pairs` whose later run has no version, and came after every run that has one."""
        return [(before, after) for before, after, is_new in last_pairs(self.frame, self.series.rubric) if is_new]

    @property
    def unversioned_since_latest(self) -> int:
        return len(self.frame) - 1 - last_versioned_row(self.frame)

    def compare_latest(self) -> Comparison:
        """Compare each case's latest run with its run before. After versions, take only the runs that came since."""
        before, after = zip(*(self.unversioned_pairs or self.pairs), strict=True)
        chosen = Side("Before", self.runs.filter(pk__in=before)), Side("Latest", self.runs.filter(pk__in=after))
        return Comparison(self.series, *chosen)


def compare_labels(series: Series, runs: QuerySet[Run], base: Labels, new: Labels) -> Comparison:
    """Compare the runs that two sets of labels choose. One that is empty is picked as the Versions page would."""
    for labels in filter(None, (base, new)):
        if not (side := sides.labelled(runs, labels)).runs.exists():
            raise Refusal(sides.why_empty(side, runs))
    if base and new:
        return Comparison(series, sides.labelled(runs, base), sides.labelled(runs, new))
    given = [(key, value) for key, values in (base or new).items() for value in values]
    if len(given) > 1:
        raise Refusal("With several labels for one side, give the other side's too.")
    by, name = given[0] if given else ("", "")
    lineup = Lineup(series, runs, by)
    return lineup.compare(*(lineup.pick(base_name=name) if base else lineup.pick(new_name=name)))
