"""A web server on loopback that answers with a function, and keeps the times of its requests."""

import json
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# From a path and its parameters to text, to JSON, or to None for a 404.
Answer = Callable[[str, dict[str, str]], Any]


class Mock:
    def __init__(self, answer: Answer) -> None:
        # Each request's path, when it came, and when its answer was ready.
        self.log: list[tuple[str, float, float]] = []
        # The headers of each.
        self.headers: list[dict[str, str]] = []
        log, headers = self.log, self.headers

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                came, url = time.monotonic(), urlsplit(self.path)
                headers.append(dict(self.headers))
                page = answer(url.path, dict(parse_qsl(url.query)))
                body = (page if isinstance(page, str) else json.dumps(page)).encode()
                log.append((self.path, came, time.monotonic()))
                self.send_response(404 if page is None else 200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"
