"""Other people's machines: their proxies, their certificates, their terminals and their browsers."""

import os
import socket
import subprocess
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import urllib3

from benchmarks.faults import services
from evalsite.backup import archive
from evaluations.evaluators.sprint.browser import chromium
from tests import processes, samples

# It starts with few file handles, as on macOS.
STRAITENED = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
from evalsite import cli
cli.main()
"""


def test_six_hundred_idle_connections_keep_nobody_out(tmp_path):
    command = (processes.COMMAND[0], "-c", STRAITENED)
    with (
        processes.serve(tmp_path / "home", command=command, PYTHONPATH=str(processes.ROOT)) as server,
        ExitStack() as held,
    ):
        for _ in range(600):
            held.enter_context(socket.create_connection(("127.0.0.1", urlsplit(server.url).port)))
        assert urllib3.request("GET", f"{server.url}/healthz", timeout=40, retries=False).status == 200


def test_it_starts_with_no_time_zones_on_the_system(tmp_path):
    done = processes.run(tmp_path / "home", "export", PYTHONTZPATH="", EVALSITE_TIME_ZONE="Europe/Oslo")
    assert done.returncode == 0, done.stderr


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    report = samples.write(tmp_path, {"a.json": samples.reflection(name="Łódź 評価")}) / "a.json"
    environment = processes.environment(tmp_path / "home", PYTHONIOENCODING="cp1252")
    for arguments in (["ingest", report], ["export", "--format", "csv"]):
        done = subprocess.run([*processes.COMMAND, *arguments], env=environment, capture_output=True, check=True)
    assert "Łódź 評価".encode() in done.stdout


def test_a_real_browser_comes_before_ubuntus_stub(tmp_path, monkeypatch):
    stub = '#!/bin/sh\nexec /snap/bin/chromium "$@"\n'
    for path, script in {
        "first/chromium-browser": stub,
        "first/chromium": stub,
        "second/chromium": "#!/bin/sh\n",
    }.items():
        (samples.write(tmp_path, {path: script}) / path).chmod(0o755)
    monkeypatch.delenv("EVALSITE_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "first"))
    assert chromium.find() is None
    monkeypatch.setenv("PATH", f"{tmp_path / 'first'}{os.pathsep}{tmp_path / 'second'}")
    assert chromium.find() == str(tmp_path / "second/chromium")


def test_a_backup_clears_the_draft_of_one_that_was_killed(tmp_path):
    samples.write(tmp_path, {".evalsite-old.part": "", ".evalsite-busy.part": ""})
    os.utime(tmp_path / ".evalsite-old.part", (0, time.time() - 7200))
    with archive.writing(tmp_path / "backup.tar.gz", {}):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == [".evalsite-busy.part", "backup.tar.gz"]


@pytest.fixture(scope="module")
def redis_over_tls(tmp_path_factory):
    if reason := services.missing():
        pytest.skip(reason)
    folder, port = tmp_path_factory.mktemp("redis"), services.free_port()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -days 1"
    subprocess.run(
        [*make.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=folder, check=True, capture_output=True
    )
    command = f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no".split()
    command += ["--tls-cert-file", "cert.pem", "--tls-key-file", "key.pem", "--save", ""]
    with services.Service("", command, folder / "log", lambda: services.is_listening(port), cwd=folder).running():
        yield port, folder / "cert.pem"


@pytest.mark.parametrize(
    ("host", "query", "refusal"),
    [
        ("localhost", "", "certificate verify failed"),
        ("127.0.0.1", "?ssl_ca_certs={ca}", "mismatch"),
        ("localhost", "?ssl_cert_reqs=requierd", "must be required, optional or none"),
        ("localhost", "?ssl_ca_certs={ca}", ""),
        ("localhost", "?ssl_cert_reqs=none", ""),
    ],
)
def test_redis_must_show_a_certificate_unless_told_otherwise(tmp_path, redis_over_tls, host, query, refusal):
    port, certificate = redis_over_tls
    broker = {"CELERY_BROKER_URL": f"rediss://{host}:{port}/0{query.format(ca=certificate)}"}
    if refusal:
        done = processes.run(tmp_path / "home", "serve", "--port", "0", **broker)
        assert (done.returncode, refusal in done.stderr) == (2, True), done.stderr
    else:
        with processes.serve(tmp_path / "home", **broker) as server:
            assert urllib3.request("GET", f"{server.url}/healthz").status == 200
