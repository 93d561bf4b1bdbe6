"""The API object and its routers."""

from ninja import NinjaAPI

from dashboards.api import errors, projects, uploads
from dashboards.api.auth import Bearer
from dashboards.api.inputs import CleanParser

ROUTERS = [
    projects.router,
    uploads.router,
]

api = NinjaAPI(title="Evalsite", version="1", urls_namespace="api", auth=Bearer(), parser=CleanParser(), docs_url=None)
api.add_exception_handler(Exception, errors.respond)
for kind in errors.NINJAS_OWN:
    api.add_exception_handler(kind, errors.respond)
for router in ROUTERS:
    api.add_router("", router)
