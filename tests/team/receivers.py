"""A webhook and a mail server on loopback."""

import socket
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
        self.server.path = self.path
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.received, server.statuses, server.origin = [], [], f"http://127.0.0.1:{server.server_port}"
        server.retry_after = "0"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Inbox(list):
    refusal = ""

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@contextmanager
def mail_server():
    inbox = _Inbox()
    with socket.create_server(("127.0.0.1", 0)) as free:
        inbox.port = free.getsockname()[1]
    controller = Controller(inbox, hostname="127.0.0.1", port=inbox.port)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
