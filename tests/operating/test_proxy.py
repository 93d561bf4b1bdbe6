"""The documented nginx configuration, in a real nginx."""

import json
import os
import re
import shutil
import subprocess
from urllib.parse import urlencode

import pytest
import urllib3

from benchmarks.faults.services import Service, free_port, is_listening
from tests import processes

NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH')}:/usr/sbin")


def nginx(folder, port, upstream):
    [site] = re.findall(r"```nginx\n(.*?)```", (processes.ROOT / "docs/deployment.md").read_text(), re.S)
    site = site.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000", upstream)
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    head = f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
    site = site.replace("/etc/ssl", str(folder))
    (folder / "nginx.conf").write_text(f"{head} http {{ access_log off; {scratch} {site} }}")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", "evalsite.key", "-out", "evalsite.crt"], cwd=folder, check=True)
    return Service("", [NGINX, "-c", f"{folder}/nginx.conf"], folder / "log", lambda: is_listening(port)).running()


def submit(pool, url, **fields):
    form = pool.request("GET", url)
    fields["csrfmiddlewaretoken"] = re.search(r'csrfmiddlewaretoken" value="(\w+)', form.data.decode())[1]
    headers = {
        "Cookie": form.headers["Set-Cookie"].partition(";")[0],
        "Origin": re.match(r"https://[^/]+", url)[0],
        "Content-Type": "application/x-www-form-urlencoded",
    }
    return pool.request("POST", url, body=urlencode(fields), headers=headers)


def test_the_deployment_check_is_clean(place):
    said = place().out("check", "--deploy", "--fail-level", "WARNING", EVALSITE_URL="https://evals.example.com")
    assert "no issues (0 silenced)" in said


@pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="nginx or openssl is not installed")
def test_behind_nginx_an_account_is_made_and_the_clients_address_is_known(place, tmp_path):
    instance, port = place(), free_port()
    (folder := tmp_path / "nginx").mkdir()
    public = f"https://127.0.0.1:{port}"
    with processes.serve(instance.home, EVALSITE_URL=public) as server, nginx(folder, port, server.url):
        pool = urllib3.PoolManager(retries=False, ca_certs=folder / "evalsite.crt", source_address=("127.0.0.5", 0))
        link = re.search(rf"{public}\S+", server.log.read_text())[0]
        made = submit(pool, link, username="a", password1="a long phrase", password2="a long phrase")
        assert (made.status, "includeSubDomains" in made.headers["Strict-Transport-Security"]) == (302, True)
        assert ["Secure" in cookie for cookie in made.headers.getlist("Set-Cookie")] == [True, True]
        assert submit(pool, f"{public}/sign-in/", username="a", password="wrong").status == 200
        direct = pool.request("GET", f"{server.url}/sign-in/", headers={"X-Forwarded-Proto": "https"})
        assert (direct.status, direct.headers["Location"]) == (301, f"{public}/sign-in/")
        assert pool.request("GET", f"{server.url}/healthz").status == 200
    [attempt] = json.loads(instance.out("dumpdata", "axes.accessattempt"))
    assert attempt["fields"]["ip_address"] == "127.0.0.5"
