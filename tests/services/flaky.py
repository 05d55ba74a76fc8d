"""A proxy that fails the first request of each kind, in one of the ways that a restart does."""

import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .processes import LOOPBACK

FAULTS = ["unanswered", "half_answered", "bad_gateway"]


class FlakyProxy(ThreadingHTTPServer):
    def __init__(self, port, fault):
        super().__init__((LOOPBACK, 0), _Handler)
        self.upstream, self.fault, self.spoiled = port, fault, set()
        self.uri = f"http://{LOOPBACK}:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        kind = f"{self.command} {self.path.partition('?')[0].rpartition('/')[2]}"
        seen = self.command + self.path.partition("?")[0]
        fault = None if seen in self.server.spoiled else self.server.fault
        self.server.spoiled |= {seen, kind}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if fault == "bad_gateway":
            self.send_error(502)
            return
        upstream = HTTPConnection(LOOPBACK, self.server.upstream)
        upstream.request(self.command, self.path, body, dict(self.headers))
        with upstream.getresponse() as response:
            answer = response.read()
        upstream.close()
        if fault != "unanswered":
            self.send_response(response.status)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer[: len(answer) // 2] if fault else answer)

    do_GET = do_POST = do_PUT = relay

    def log_message(self, *_):
        pass
