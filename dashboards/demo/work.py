"""What the demo's team did about its runs. Its owners are placeholders, not people."""

from datetime import timedelta

from django.utils import timezone

from dashboards.demo import story
from dashboards.models import Topic
from dashboards.topics import changes, owners
from evaluations.models import Project

_AUTHOR = "demo"
_SCRIPTS, _PROMPTS = "Demo owner A", "Demo owner B"


def add(project: Project) -> None:
    def topic(words: str) -> Topic:
        # A title is whichever wording was stored first, so any of them is looked for.
        reported = project.topics.filter(wordings__text__contains=words, wordings__occurrences__run__judge="reported")
        return reported.earliest("pk")

    sessions = project.runs.filter(rubric="reflect", judge="reported")
    released = [
        sessions.filter(labels__value=release.commit).earliest("occurred_at").occurred_at - timedelta(hours=6)
        for release in story.RELEASES
    ]
    owners.add_rule(project, "scripts/*", _SCRIPTS)
    owners.add_rule(project, "agents/*", _PROMPTS)
    project.notes.create(day=released[2].date(), text="Parallel downloads", author=_AUTHOR)

    fixed = {"owner": _SCRIPTS, "fixed_at": released[3], "commit": story.RELEASES[3].commit}
    check = changes.change(topic(story.CHECK_DOWNLOADS.wordings[0][0]), _AUTHOR, status="shipped", priority=1, **fixed)
    changes.comment(check, _AUTHOR, "Synthetic comment: parallel downloads set the status before the write finished.")
    changes.change(topic("have status 'downloaded'"), _AUTHOR, status="resolved", **fixed)

    # This fix did not hold, so its bug has regressed and its verdict is "not shown".
    tried = {"owner": _PROMPTS, "fixed_at": released[1], "commit": story.RELEASES[1].commit}
    changes.change(topic(story.REQUIRE_SOURCES.wordings[0][0]), _AUTHOR, status="shipped", **tried)
    changes.change(topic("empty source list"), _AUTHOR, status="resolved", **tried)

    due = timezone.localdate() + timedelta(days=9)
    changes.change(
        topic(story.CHECK_CITATIONS.wordings[0][0]), _AUTHOR, status="in_progress", owner=_PROMPTS, priority=2, due=due
    )
    changes.change(topic(story.GENERAL_ADVICE[1].wordings[0][0]), _AUTHOR, status="accepted", owner=_SCRIPTS)
    changes.change(topic("Cover the empty case"), _AUTHOR, status="dismissed")
    changes.change(topic("site was down"), _AUTHOR, status="ignored")
