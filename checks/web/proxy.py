"""A reverse proxy on loopback that can be made slow, broken or unreachable."""

import threading
import time
from contextlib import AbstractContextManager, closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

# A status to answer with, or OFFLINE to close each connection without an answer.
OFFLINE = 0
FAULTS = [502, 503, OFFLINE]


class Proxy:
    def __init__(self, target: str) -> None:
        self.delay = 0.0
        self.stall = 0.0
        self.fault: int | None = None
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def forward(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                time.sleep(proxy.delay)
                if proxy.fault is not None:
                    if proxy.fault != OFFLINE:
                        self.send_error(proxy.fault)
                    return
                # The browser hangs up when it leaves a page.
                with closing(HTTPConnection(urlsplit(target).netloc)) as server, suppress(ConnectionError):
                    server.request(self.command, self.path, body, dict(self.headers))
                    answer = server.getresponse()
                    self.send_response_only(answer.status)
                    for name, value in answer.getheaders():
                        if name.lower() != "connection":
                            self.send_header(name, value)
                    self.end_headers()
                    start, tag, rest = answer.read().partition(b"</main>")
                    self.wfile.write(start + tag)
                    time.sleep(proxy.stall if rest else 0)
                    self.wfile.write(rest)

            do_GET = do_POST = forward

            def log_message(self, *_: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            # With the default of 5, a page's burst of connections would wait a second for a retry.
            request_queue_size = 64

        server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"

    def slow(self, seconds: float) -> AbstractContextManager[object]:
        return patch.object(self, "delay", seconds)

    def stalling(self, seconds: float) -> AbstractContextManager[object]:
        """Holds back the end of each page, so that the browser shows a page that is still loading."""
        return patch.object(self, "stall", seconds)

    def failing(self, fault: int) -> AbstractContextManager[object]:
        return patch.object(self, "fault", fault)
