import json
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dulwich import porcelain

from tests import samples

PASSED = (0, [])
FAILING_SKILL = (8, 2, 3, 7, 6, 8, 6, 7, 9)


def comparable(rows):
    """An export without its ids, which belong to one instance."""
    places = {row["id"]: place for place, row in enumerate(rows)}
    return [row | {"id": None, "previous": places.get(row["previous"])} for row in rows]


def in_any_order(rows):
    return sorted(json.dumps(row | {"id": None, "previous": None}) for row in rows)


def mixed(root):
    """Every rubric, and the cases in which equal content is more than one run."""
    same = samples.reflection(name="kelp", overall_score=7, metrics={"sources_total": 99}, bugs=["It broke ☃"])
    samples.session(root / "one" / "kelp", "s-1", graded=same)
    samples.session(root / "two" / "kelp", "s-2", graded=same)
    files = {
        "exact.json": samples.reflection(name="exact", overall_score=7.0, date="2026-03-04"),
        "heavy.json": samples.reflection(weights=(0.5,) * 6, name="heavy", recommendations=[{"title": "Widen"}]),
        "partly.json": samples.reflection((8, None, 6, 8, 9, 4), name="partly"),
        "result.json": samples.result_report(risk_items=[{"item": "Small sample", "severity": "H"}], extra={"a": [1]}),
        "critic.md": samples.critic_report() + "\n" + samples.re_evaluation(),
        "sprint.log": samples.sprint_verdict("REJECTED") * 2 + samples.sprint_verdict(),
        "shots/one.png": samples.PNG,
        "skills/tidy/SKILL.md": samples.skill_md(),
        "eval-report.md": samples.skill_report(),
    }
    return samples.write(root, files)


def commit(root):
    porcelain.init(str(root)).close()
    porcelain.add(str(root))
    who = b"Test <test@example.org>"
    return porcelain.commit(str(root), b"Start", author=who, committer=who, sign=False).decode()


@contextmanager
def proxy(target, faults=(), method="POST"):
    """Passes requests on to `target`, but meets those of one method with each of `faults` in turn.

    A fault is "drop" (before the server), "lose" (the server's answer), or a status with its headers.
    """
    faults, seen = list(faults), []

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            seen.append((self.command, dict(self.headers)))
            fault = faults.pop(0) if faults and self.command == method else None
            if fault == "drop":
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if isinstance(fault, tuple):
                self.answer(*fault, b"<html>Not now</html>")
                return
            onward = HTTPConnection(target.removeprefix("http://"), timeout=60)
            onward.request(self.command, self.path, body, dict(self.headers))
            response = onward.getresponse()
            content = response.read()
            onward.close()
            if fault == "queued":
                content = json.dumps(json.loads(content) | {"status": "queued"}).encode()
            if fault != "lose":
                self.answer(response.status, {}, content)

        def answer(self, status, headers, content):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *args):
            pass

        do_GET = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()
