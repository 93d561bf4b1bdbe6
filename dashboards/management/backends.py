"""Where `next` and `work` do their work: in the local home, or on a server. Both give the API's JSON."""

import time
from argparse import ArgumentParser
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.conf import settings

from dashboards.models import Topic
from dashboards.services import work
from dashboards.services.actions import model_grouping, own_work
from dashboards.topics import changes, merging
from dashboards.topics.lists.ranking import by_share, searched, topics_of, with_owners
from dashboards.topics.lists.spread import stored_spreads
from dashboards.topics.problems.fix_first import fix_first
from evaluations.core.errors import NotFound, Refusal
from evaluations.management import advice, base, server_options
from evaluations.models import Project
from evaluations.readers.fields.dates import parse_typed_date

if TYPE_CHECKING:
    from evaluations.remote.project import RemoteProject

Json = dict[str, Any]
_AUTHOR = "The command line"
_LONGEST_QUEUED = 600  # Seconds that a grouping may wait for a worker.


class Local:
    def __init__(self, project: Project) -> None:
        self._project = project

    def problems(self, limit: int | None, with_folded: bool) -> Json:
        listing = fix_first(self._project, with_folded=with_folded, fresh=True)
        items = [work.problem_json(problem) for problem in listing.problems[:limit]]
        return {"items": items, "count": len(listing.problems), "folded": listing.folded}

    def topics(self, kind: str, status: str) -> list[Json]:
        topics = searched(topics_of(self._project, kind), "", status)
        if kind == Topic.Kind.BUG:
            rows = list(by_share(self._project, topics, stored_spreads(self._project, topics)))
        else:
            rows = [(card["topic"], card["spread"]) for card in with_owners(self._project, topics)]
        return list(map(work.shaper(self._project, kind), rows))

    def topic(self, pk: int) -> Json:
        return _json(self._stored(pk))

    def add(self, kind: str, values: Json) -> Json:
        project = self._project if self._project.pk else Project.named(self._project.slug)
        return _json(own_work.add(project, kind, author=_AUTHOR, **values))

    def change(self, item: Json, values: Json) -> Json:
        if "fixed_at" in values:
            values = values | {"fixed_at": parse_typed_date(values["fixed_at"])}
        return _json(changes.change(self._stored(item["id"]), _AUTHOR, **values))

    def merge(self, item: Json, other: int) -> Json:
        return _json(merging.merge(self._stored(item["id"]), self._stored(other), _AUTHOR))

    def group(self, limit: int) -> Json:
        outcome = model_grouping.group(self._project, limit)
        return {"status": "done", "message": str(outcome), **asdict(outcome)}

    def _stored(self, pk: int) -> Topic:
        if topic := self._project.topics.filter(pk=pk).first():
            return topic
        raise NotFound(f"The project {self._project.slug} has no bug or recommendation {pk}.")


def _json(topic: Topic) -> Json:
    return work.topic_json(topic, settings.PUBLIC_URL + topic.get_absolute_url())


class Remote:
    def __init__(self, server: "RemoteProject") -> None:
        self._server, self._send = server, server.send

    def problems(self, limit: int | None, with_folded: bool) -> Json:
        return self._server.pages("/next", limit, all=with_folded)

    def topics(self, kind: str, status: str) -> list[Json]:
        return list(self._server.pages(f"/{kind}s", status=status)["items"])

    def topic(self, pk: int) -> Json:
        try:
            return self._server.get(f"/topics/{pk}", "kind")
        except NotFound:
            raise NotFound(f"The project {self._server.slug} has no bug or recommendation {pk}.") from None

    def add(self, kind: str, values: Json) -> Json:
        return self._send("POST", f"/{kind}s", values)

    def change(self, item: Json, values: Json) -> Json:
        return self._send("PATCH", f"/{item['kind']}s/{item['id']}", values)

    def merge(self, item: Json, other: int) -> Json:
        return self.topic(self._send("POST", f"/topics/{item['id']}/merge", {"other": other})["id"])

    def group(self, limit: int) -> Json:
        state, started = self._send("POST", "/groupings", {"limit": limit}), time.monotonic()
        while state["status"] in ("queued", "running"):
            if state["status"] == "queued" and time.monotonic() - started > _LONGEST_QUEUED:
                raise Refusal("The grouping is still queued on the server. Check that a worker is running.")
            time.sleep(0.5)
            state = self._server.get(f"/groupings/{state['id']}", "status")
        if state["status"] == "failed":
            raise Refusal(state["message"])
        return state


Backend = Local | Remote


class WorkCommand(server_options.EitherCommand):
    follows_environment = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        base.add_json(parser)

    def backend(self, options: dict[str, Any]) -> Backend:
        if server := self.server(options):
            return Remote(server)
        project = self.local_project(options)
        if not (project.runs.exists() or project.topics.exists()):
            self.tell(advice.on_no_runs(project))
        return Local(project)
