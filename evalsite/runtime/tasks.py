import logging

from celery import shared_task
from django.db import InterfaceError, OperationalError, close_old_connections

from dashboards import demo
from dashboards.alerts import detect, sending
from dashboards.services import refresh
from dashboards.services.actions import model_grouping
from evaluations.ingest import staging
from evaluations.jobs import queue
from evaluations.services import evaluate, judging

logger = logging.getLogger(__name__)
HANDLERS = {
    "upload": staging.run,
    "judge": judging.run_model,
    "evaluate": evaluate.run,
    "notice": detect.run,
    "refresh": refresh.run,
    "group": model_grouping.run,
    "deliver": sending.run,
    "demo": demo.fill,
}


@shared_task(name="evaluations.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    try:
        queue.perform(job_id, HANDLERS)
        staging.clear_ended()
    except (OperationalError, InterfaceError) as error:
        logger.warning("Job %s is left to the sweeper, since the database failed: %s", job_id, error)
    except OSError as error:
        logger.warning("Staged files are left for later, since the file store failed: %s", error)
