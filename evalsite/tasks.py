from celery import shared_task
from django.db import close_old_connections

from dashboards.alerts import delivering, noticing
from evaluations import examining, jobs, judging
from evaluations.ingest import staging

HANDLERS = {
    "upload": staging.run,
    "judge": judging.run_model,
    "evaluate": examining.run,
    "notice": noticing.run,
    "deliver": delivering.run,
}


@shared_task(name="evaluations.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    jobs.perform(job_id, HANDLERS)
    staging.clear_ended()
