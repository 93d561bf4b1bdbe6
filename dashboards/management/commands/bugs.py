from argparse import ArgumentParser
from collections import defaultdict
from typing import Any

from dashboards.models import Occurrence, Topic
from dashboards.services import results
from dashboards.templatetags.display import day
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.ranking import by_share, topics_of
from dashboards.topics.lists.spread import stored_spreads
from evaluations.management import advice, base


class Command(base.StoringCommand):
    help = "List recurring bugs by the share of runs that they hit, each with its three likeliest repeats."
    examples = ("evalsite bugs --project research",)

    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_project(parser)
        base.add_json(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        project = self.project(options["project"])
        if not project.runs.exists():
            self.tell(advice.on_no_runs(project))
        if trouble := suggestions.fetch_model():
            self.stderr.write(trouble)
        bugs = by_share(project, topics_of(project, Topic.Kind.BUG), stored_spreads(project))[:]
        similar = suggestions.suggestions(project, Topic.Kind.BUG)
        if options["json"]:
            seen = defaultdict(list)
            rows = Occurrence.objects.filter(run__project=project, wording__topic__kind=Topic.Kind.BUG)
            for topic, run, fields in rows.order_by("run__occurred_at", "pk").values_list(
                "wording__topic", "run", "said"
            ):
                seen[topic].append({"run": run, **fields})
            nearest = {topic: [one.topic for one in suggested] for topic, suggested in similar.items()}
            self.print_json(
                [results.topic(b, s) | {"occurrences": seen[b.pk], "similar": nearest.get(b.pk, [])} for b, s in bugs]
            )
            return
        likely = {
            topic: ", ".join(str(one.topic) for one in suggested if one.likely) for topic, suggested in similar.items()
        }
        self.print_table(
            ("Id", "Bug", "Runs", "Status", "Owner", "Last seen", "Likely repeats"),
            (
                (b.pk, b.title, f"{s.runs} ({s.share:.0%})", b.state, b.owner, day(s.last_seen), likely.get(b.pk))
                for b, s in bugs
            ),
        )
        self.say(f"Bugs: {len(bugs):,}. Similarity: {suggestions.method().name}.")
