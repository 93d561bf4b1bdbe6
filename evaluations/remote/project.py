"""The project that a token opens on a server."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from evaluations.remote.client import Client

Json = dict[str, Any]
_PAGE = 500


class RemoteProject:
    """Each route is under the project's. `expected` is a field that Evalsite's answer has, and a stranger's lacks."""

    def __init__(self, client: Client, name: str | None = None) -> None:
        described = client.project(name)
        self.client, self.route = client, described["route"]
        self.slug, self.role = described["slug"], described.get("role")

    def get(self, route: str, expected: str, **query: Any) -> Json:
        return self.client.get(self.route + route, expected, _given(query))

    def send(self, method: str, route: str, values: Json) -> Json:
        body = json.dumps(values, default=str).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        return self.client.send(method, self.route + route, "id", lambda: [body], headers)

    def pages(self, route: str, most: int | None = None, **query: Any) -> Json:
        """Return a list with all of its items, or the first `most`."""
        items: list[Json] = []
        while True:
            size = min(_PAGE, most - len(items)) if most else _PAGE
            page = self.get(route, "items", **query, limit=size, offset=len(items))
            items += page["items"]
            if not page["items"] or len(items) in (page["count"], most):
                return page | {"items": items}

    def download(self, route: str, **query: Any) -> Iterator[str]:
        return self.client.download(self.route + route, _given(query))


def _given(query: Mapping[str, Any]) -> Json:
    return {name: value for name, value in query.items() if value is not None}
