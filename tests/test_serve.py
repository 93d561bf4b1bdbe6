import http.client
import socket
import stat
from urllib.parse import urlsplit

import pytest

from tests import processes


def ask(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    connection.request(method, path, headers={key.replace("_", "-"): value for key, value in headers.items()})
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_a_first_start_is_ready_private_and_not_in_debug(tmp_path):
    with processes.serve(tmp_path / "home") as server:
        assert ask(server, "/healthz")[0] == 200
        assert ask(server, urlsplit(server.welcome).path)[0] == 200
        assert "There is no such page" in ask(server, "/nowhere")[1]
        assert ask(server, "/healthz", Host="elsewhere.example")[0] == 400
        status, body = ask(server, "/p/default/uploads/", "POST", Content_Length=str(3 * 1024**3))
        assert (status, "EVALSITE_MAX_UPLOAD_BYTES" in body) == (413, True)
        assert '"code": "too_large"' in ask(server, "/api/v1/projects", "POST", Content_Length=str(3 * 1024**3))[1]
    assert stat.S_IMODE((tmp_path / "home" / "secret").stat().st_mode) == 0o600
    assert server.process.returncode == 0


def test_a_port_in_use_is_a_clear_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = processes.run(tmp_path / "home", "serve", "--port", taken.getsockname()[1])
    assert (result.returncode, "Choose another --host or --port" in result.stderr) == (2, True)


@pytest.mark.parametrize("setting", ["EVALSITE_TIME_ZONE", "EVALSITE_MAX_FILES"])
def test_a_bad_setting_stops_the_start(tmp_path, setting):
    result = processes.run(tmp_path / "home", "serve", **{setting: "lots"})
    assert (result.returncode, result.stderr.startswith(f"evalsite: {setting} must be")) == (2, True)


def test_an_account_can_be_a_homes_first_use(tmp_path):
    options = ("--noinput", "--username", "a", "--email", "a@a.example")
    assert processes.run(tmp_path / "home", "createsuperuser", *options).returncode == 0
