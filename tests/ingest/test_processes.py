"""Real processes, each with a home of its own."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from tests import processes, samples
from tests.ingest.helpers import column, counts

ACCEPT = """
from django.core.files.base import ContentFile
from evalsite import celery
from evaluations.ingest import staging
from evaluations.models import Job, Project, Upload
for name, text in {reports!r}.items():
    staging.accept(Upload(project=Project.named("default")), [ContentFile(text.encode(), name)])
Job.objects.filter(upload__title="lapsed.md").update(status="running", lease_ends_at="2020-01-01T00:00Z")
"""


def test_several_commands_may_be_a_homes_first(tmp_path):
    session = samples.session(tmp_path / "kelp")
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: processes.run(tmp_path / "home", "ingest", session, "--json"), range(3)))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 3
    assert sorted(counts(json.loads(result.stdout)) for result in results) == [(0, 0, 2), (0, 0, 2), (2, 0, 0)]


def test_a_usage_error_is_one_json_value_and_plain_text(tmp_path):
    result = processes.run(tmp_path / "home", "inspect", ".", "--json", "--no\x1b[2J")
    said = "unrecognized arguments: --no\\x1b[2J. See `evalsite inspect --help`."
    assert (result.returncode, json.loads(result.stdout)) == (2, {"error": said})
    assert (result.stderr.startswith("usage:"), "\x1b" in result.stderr) == (True, False)


def test_inspect_makes_no_home(tmp_path):
    result = processes.run(tmp_path / "home", "inspect", samples.session(tmp_path / "kelp"))
    assert (result.returncode, (tmp_path / "home").exists()) == (0, False)


def job_states(home):
    jobs = json.loads(processes.run(home, "dumpdata", "evaluations.job").stdout)
    return [job["fields"]["status"] for job in jobs if job["fields"]["kind"] == "upload"]


def test_a_server_finishes_the_jobs_that_another_process_left(tmp_path):
    home = tmp_path / "home"
    reports = {name: samples.critic_report(weakness=name) for name in ("queued.md", "lapsed.md")}
    assert processes.run(home, "export").returncode == 0
    assert processes.run(home, "shell", "-c", ACCEPT.format(reports=reports)).stderr == ""
    with processes.serve(home) as server:
        processes.wait_for(lambda: not any((home / "files" / "uploads").iterdir()))
    assert job_states(home) == ["done", "done"]
    assert re.findall(r"upload job (\d+) lost its worker", server.log.read_text()) == ["2"]
    assert sorted(column(json.loads(processes.run(home, "export").stdout), "name")) == sorted(reports)
    assert "Traceback" not in server.log.read_text()
