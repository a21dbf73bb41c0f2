"""A web server on loopback that answers with a function, and keeps the times of its requests.

Also measures a command that talks to such servers.
"""

import json
import os
import re
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# From a path and its parameters to text, to JSON, to a Reply, or to None for a 404.
Answer = Callable[[str, dict[str, str]], Any]


@dataclass
class Reply:
    """A response of no stated length, whose body is sent piece by piece for as long as the client listens."""

    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: Iterable[bytes] = ()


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
                if not isinstance(page, Reply):
                    body = (page if isinstance(page, str) else json.dumps(page)).encode()
                    page = Reply(404 if page is None else 200, {"Content-Length": str(len(body))}, [body])
                log.append((self.path, came, time.monotonic()))
                with suppress(ConnectionError):
                    self.send_response(page.status)
                    for name, value in page.headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for piece in page.body:
                        self.wfile.write(piece)

            # The model hub is asked with HEAD, and a proxy with CONNECT.
            do_HEAD = do_CONNECT = do_GET

            def log_message(self, *_: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.server = server
        self.url = f"http://127.0.0.1:{server.server_port}"

    def refuse_connections(self) -> None:
        """Stops serving, but keeps the port, so that no other program gets the requests."""
        self.server.socket.shutdown(socket.SHUT_RD)
        self.server.shutdown()
        self.server.socket = socket.socket()
        self.server.server_bind()

    def is_spaced(self, delay: float) -> bool:
        """Whether each request came at least this long after the answer before it."""
        return all(came - answered >= delay for (_, _, answered), (_, came, _) in pairwise(self.log))


def run_measured(command: list[str], folder: str) -> tuple[float, float]:
    """Returns the CPU seconds and the peak MiB. The child's own `ru_maxrss` includes this process."""
    child, peak = subprocess.Popen(command, cwd=folder), 0.0
    while (ended := os.wait4(child.pid, os.WNOHANG))[0] == 0:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()):
            peak = int(found[1]) / 1024
        time.sleep(0.01)
    _, child.returncode, usage = ended
    assert child.returncode == 0
    return usage.ru_utime + usage.ru_stime, peak
