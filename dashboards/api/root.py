"""The API object and its routers."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.operation import Operation

from dashboards.api.common import errors
from dashboards.api.common.auth import Bearer
from dashboards.api.common.inputs import CleanParser
from dashboards.api.common.outputs import Renderer
from dashboards.api.data import artifacts, cases, evaluations, runs, uploads
from dashboards.api.insights import audit, compare, gate, shifts, trends, versions
from dashboards.api.settings import alerts, people, projects, team
from dashboards.api.work import grouping, problems, topics
from evaluations.transactions import one_moment

ROUTERS = [
    projects.router,
    uploads.router,
    runs.router,
    cases.router,
    trends.router,
    shifts.router,
    compare.router,
    versions.router,
    audit.router,
    gate.router,
    artifacts.router,
    evaluations.router,
    problems.router,
    topics.router,
    grouping.router,
    people.router,
    team.router,
    alerts.router,
]


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__  # Generated clients name their methods by it.


def _reading_at_one_moment(operation: Callable[..., object]) -> Callable[..., object]:
    @wraps(operation)
    def wrapper(request: HttpRequest, **arguments: object) -> object:
        with one_moment() if request.method == "GET" else nullcontext():
            return operation(request, **arguments)

    return wrapper


# `reference` serves the document and its page.
api = Api(title="Evalsite", version="1", auth=Bearer(), parser=CleanParser(), renderer=Renderer(), openapi_url=None)
for kind in (Exception, *errors.NINJAS_OWN):
    api.add_exception_handler(kind, errors.respond)
api.add_decorator(_reading_at_one_moment)  # It applies after authentication, which may write.
for router in ROUTERS:
    api.add_router("", router)
