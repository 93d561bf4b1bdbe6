"""What ships: the wheel, installed away from the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

from tests import processes, samples


def install(tmp_path):
    def call(*arguments):
        subprocess.run(list(map(str, arguments)), check=True, capture_output=True, cwd=tmp_path)

    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, processes.ROOT)
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. A path listed this way does not bring the checkout along.
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return [str(Path(python).with_name("evalsite"))]


def test_the_wheel_ingests_and_serves_its_pages(tmp_path):
    command, home = install(tmp_path), tmp_path / "home"
    stored = processes.run(home, "ingest", samples.session(tmp_path / "kelp"), "--json", command=command)
    assert json.loads(stored.stdout)["problems"] == []
    with processes.serve(home, command=command) as server:
        web = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', web.open(server.welcome).read().decode())[1]
        account = {
            "csrfmiddlewaretoken": token,
            "username": "a",
            "password1": "long phrase",
            "password2": "long phrase",
        }
        overview = web.open(server.welcome, urlencode(account).encode()).read().decode()
        assets = set(re.findall(r'"(/static/[^"]+)"', overview))
        assert ">kelp<" in overview
        assert len(assets) >= 7
        assert all(web.open(server.url + asset).read() for asset in assets)
    assert str(processes.ROOT) not in (home / "static.stamp").read_text().replace(sys.prefix, "")
