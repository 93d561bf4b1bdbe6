"""A small notes app with one switchable defect at a time. As a script, it serves on the port given."""

import html
import sqlite3
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SCRIPTED = """<script>
const send = (path, body) => fetch(path, {method: "POST", body, headers: {"X-Script": "1"}});
const list = document.querySelector("ul"), told = document.querySelector("#told");
const draw = async () => { list.innerHTML = await (await fetch("/rows")).text(); };
document.addEventListener("submit", async (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  const form = event.target, answer = await send(form.action, new URLSearchParams(new FormData(form)));
  told.textContent = answer.ok ? "Saved" : "Title is required";
  if (answer.ok) { list.innerHTML = await answer.text(); form.reset(); }
});
draw();
</script>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.respond({})

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.respond(dict(parse_qsl(body, keep_blank_values=True)))

    def respond(self, form):
        self.server.log.append((self.command, self.path, form))
        answer = self.server.app(self, form)
        status, body, headers = (200, answer, {}) if isinstance(answer, str) else answer
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(app, port=0):
    """`app` takes the request and its form, and gives HTML or (status, body, headers)."""
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.app, server.log, server.url = app, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def page(body):
    return f"<!doctype html><meta name=viewport content='width=device-width'><title>Notes</title>{body}"


def pages(bodies):
    def app(request, form):
        body = bodies.get(urlsplit(request.path).path, (404, "Not found", {}))
        return page(body) if isinstance(body, str) else body

    return app


class Notes:
    def __init__(self, database, defect="", scripted=False, delay=0):
        self.database, self.defect, self.scripted, self.delay = database, defect, scripted, delay
        self.query("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, title TEXT)")

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(sql, values).fetchall()

    def __call__(self, request, form):
        path = urlsplit(request.path).path
        if request.command == "POST":
            time.sleep(self.delay)
            return self.write(path, form, "X-Script" in request.headers)
        if path == "/rows":
            return self.rows(self.notes())
        return self.page(self.notes()) if path in ("/", "/notes") else (404, "Not found", {})

    def notes(self):
        return self.query("SELECT id, title FROM notes")

    def write(self, path, form, scripted):
        if path == "/delete":
            shown = [note for note in self.notes() if str(note[0]) != form["id"]]
            change = ("DELETE FROM notes WHERE id = ?", form["id"])
        elif form["title"].strip():
            shown, change = [*self.notes(), (0, form["title"])], ("INSERT INTO notes (title) VALUES (?)", form["title"])
        elif self.defect == "crash_on_empty":
            return 500, "Server error", {}
        else:
            return 422, self.page(self.notes(), "Title is required"), {}
        if self.defect == ("undeleted" if path == "/delete" else "unsaved"):
            return self.rows(shown) if scripted else self.page(shown, "Saved")
        self.query(*change)
        return self.rows(self.notes()) if scripted else (303, "", {"Location": "/notes"})

    def rows(self, notes):
        escape = str if self.defect == "unescaped" else html.escape
        return "".join(
            f"<li><span>{escape(title)}</span><form method=post action=/delete onsubmit=\"return confirm('Sure?')\">"
            f"<input type=hidden name=id value={key}><button>Delete</button></form></li>"
            for key, title in notes
        )

    def page(self, notes, message=""):
        extra = {
            "console_error": "<script>console.error('Widget failed to start')</script>",
            "phone_overflow": "<p style='width: 700px'>A banner of fixed width</p>",
        }
        return page(
            f"<h1>Notes</h1><p id=told role=status>{message}</p><form method=post action=/notes>"
            "<label>Title <input name=title required></label> "
            f"<button type={'button' if self.defect == 'dead_button' else 'submit'}>Save</button></form>"
            f"<ul>{'' if self.scripted else self.rows(notes)}</ul>"
            f"{extra.get(self.defect, '')}{SCRIPTED * self.scripted}"
        )


if __name__ == "__main__":
    with serving(Notes("notes.db"), int(sys.argv[1])):
        threading.Event().wait()
