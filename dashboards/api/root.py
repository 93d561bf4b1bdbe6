"""The API object and its routers."""

from ninja import NinjaAPI
from ninja.operation import Operation

from dashboards.api import (
    alerts,
    artifacts,
    audit,
    compare,
    errors,
    evaluations,
    gate,
    grouping,
    people,
    projects,
    runs,
    shifts,
    team,
    topics,
    trends,
    uploads,
)
from dashboards.api.auth import Bearer
from dashboards.api.inputs import CleanParser
from dashboards.api.outputs import Renderer

ROUTERS = [
    projects.router,
    uploads.router,
    runs.router,
    trends.router,
    shifts.router,
    compare.router,
    audit.router,
    gate.router,
    artifacts.router,
    evaluations.router,
    topics.router,
    grouping.router,
    people.router,
    team.router,
    alerts.router,
]


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__  # Generated clients name their methods by it.


# `reference` serves the document and its page.
api = Api(title="Evalsite", version="1", auth=Bearer(), parser=CleanParser(), renderer=Renderer(), openapi_url=None)
for kind in (Exception, *errors.NINJAS_OWN):
    api.add_exception_handler(kind, errors.respond)
for router in ROUTERS:
    api.add_router("", router)
