import asyncio
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from evaluations.core.errors import Refusal
from evaluations.evaluators.sprint import Options, examine, server
from tests.evaluating.sprint import app
from tests.evaluating.sprint.app import pages, serving
from tests.evaluating.sprint.helpers import ADD, BRIEF, contract, judge, trial


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def startable(port):
    return f"- Server: `{sys.executable} {app.__file__} {port} & wait` → http://127.0.0.1:{port}"


def test_an_app_that_does_not_answer_blocks_and_is_not_started_unasked(port, tmp_path):
    verdict = judge("", *ADD, more=startable(port), directory=tmp_path)
    assert (verdict.band, len(verdict.evidence.unscored), list(tmp_path.iterdir())) == ("BLOCKED", 4, [])
    assert "Only the command line can do that" in verdict.details["reason"]


def test_a_start_command_that_fails_says_why(port):
    more = f"- Server: `echo no such script; exit 3` → http://127.0.0.1:{port}"
    assert "status 3. Its last output: no such script" in judge("", *ADD, more=more, start=True).details["reason"]


def test_an_interrupt_stops_all_that_was_started(port, tmp_path):
    heard = []

    def interrupt(step):
        heard.append(step)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        examine(contract(*ADD, more=startable(port)), Options(start=True, directory=tmp_path), interrupt)
    assert heard == ["Criterion 1: Navigate to /notes … passed"]
    assert "does not answer" in server.why_unreachable(f"http://127.0.0.1:{port}", 1)


def test_a_page_that_hangs_meets_the_time_limit_even_within_an_event_loop():
    async def call():
        return trial(pages({"/": "<script>for (;;);</script>"}), 'see "Hello"', time_limit=1)

    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(asyncio.run, call()).result()
    assert (verdict.band, "cut short" in verdict.said) == ("REJECTED", True)


def test_bad_options_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSITE_CHROMIUM", str(tmp_path / "absent"))
    with serving(pages({})) as site:
        for cause, url, options in [
            ("address is not known", "", {}),
            ("not an http", (tmp_path / "page.html").as_uri(), {}),
            ("storage state", site.url, {"storage_states": {"": tmp_path / "absent.json"}}),
            ("not among the origins", site.url, {"allowed_origins": ()}),
        ]:
            with pytest.raises(Refusal, match=cause):
                judge(url, *ADD, **options)
        assert site.log == []
        with pytest.raises(Refusal, match="There is no browser"):
            judge(site.url, *ADD)


def test_the_browser_reaches_only_listed_origins(tmp_path):
    (tmp_path / "own.html").write_text("Private")
    with serving(pages({"/page": "Outside"})) as other:
        reach = f"fetch('{other.url}/%s', {{mode: 'no-cors'}}).catch(() => 0)"
        inside = pages(
            {
                "/": f"""Inside <img src=/moved alt=""><iframe src={other.url}/frame></iframe>
                    <button onclick="window.open('{other.url}/popup')">Pop</button><script>{reach % "fetch"};
                    new Worker('/worker.js'); new WebSocket('{other.url.replace("http", "ws")}/socket')</script>""",
                "/worker.js": (200, reach % "worker", {"Content-Type": "text/javascript"}),
                "/moved": (302, "", {"Location": f"{other.url}/redirected"}),
                "/away": (302, "", {"Location": f"{other.url}/page"}),
            }
        )
        criteria = [
            'see "Inside"',
            'click "Pop"',
            'go to /away → see "Outside"',
            f'go to {other.url}/page → see "Outside"',
        ]
        criteria.append(f'go to "{(tmp_path / "own.html").as_uri()}" → see "Private"')
        with serving(inside) as site:
            verdict = judge(site.url, *criteria, allowed_origins=(site.url,), timeout=BRIEF)
            assert other.log == []
            assert [verdict.outcomes(f"Criterion {n}")[0] for n in (1, 3, 4, 5)] == ["passed", *["failed"] * 3]
            assert "not an allowed origin" in verdict.details["notes"]
            judge(site.url, *criteria[:3], allowed_origins=(site.url, other.url), timeout=BRIEF)
    reached = {path for _, path, _ in other.log}
    assert reached >= {"/frame", "/popup", "/fetch", "/worker", "/socket", "/redirected", "/page"}
