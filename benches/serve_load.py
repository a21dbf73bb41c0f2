"""Times `tagcube serve` for one client, then loads it with many and watches its memory. Linux only.

usage: serve_load.py TAGCUBE DATA_DIR [SECONDS]

It fails on any error, and if the heap grew by a tenth from the second quarter of the load to the last.
"""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from urllib.parse import quote

CLIENTS = 16
ALONE_REQUESTS = 200
ALONE_SECONDS = 5.0

# A name for the kind of request, and a way to draw one.
Mix = dict[str, Callable[[random.Random], str]]


def fetch(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {response.status}")
    return body


def requests(tagcube: list[str], port: int) -> Mix:
    """People are drawn evenly from everyone, and links and their tags from the 2,000 saved most."""
    everyone = [
        "recommend",
        "--all",
        "--ranker",
        "popular",
        "-n",
        "1",
        "--format",
        "json",
    ]
    users = [row["user"] for row in json.loads(subprocess.check_output(tagcube + everyone))]
    connection = HTTPConnection("127.0.0.1", port)
    pages = (fetch(connection, f"/api/popular?n=200&page={page}") for page in range(1, 11))
    links = [row["link"] for page in pages for row in json.loads(page)]
    details = (json.loads(fetch(connection, f"/api/link?name={quote(link)}")) for link in links)
    tags = [row["tag"] for link in details for row in link["tags"]]

    def any_of(page: str, names: list[str]) -> Callable[[random.Random], str]:
        return lambda draw: page + quote(draw.choice(names))

    person = any_of("/user?name=", users)
    return {
        "person": person,
        "person, slider moved": lambda draw: f"{person(draw)}&tag_weight={draw.randint(0, 10) / 10}",
        "tag": any_of("/tag?name=", tags),
        "link": any_of("/link?name=", links),
        "search": any_of("/search?q=", tags),
        "home": lambda _: "/",
        "feed": any_of("/feed?name=", users),
        "API, recommend": any_of("/api/recommend?user=", users),
    }


def client(port: int, mix: Mix, seed: int, seconds: float) -> Iterator[tuple[str, float]]:
    """Asks without a pause, and gives each request's kind and milliseconds."""
    connection, draw = (
        HTTPConnection("127.0.0.1", port, timeout=60),
        random.Random(seed),
    )
    end = time.monotonic() + seconds
    while (start := time.monotonic()) < end:
        kind = draw.choice(list(mix))
        fetch(connection, mix[kind](draw))
        yield kind, 1000 * (time.monotonic() - start)


def heap_mib(pid: int) -> float:
    """Anonymous memory. The mapped index is left out, since the system can take it back."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.1f} | {statistics.quantiles(times, n=20)[-1]:.1f}"


def measure(tagcube: list[str], pid: int, port: int, seconds: int) -> None:
    mix = requests(tagcube, port)
    alone = {
        kind: list(islice(client(port, {kind: draw}, 0, ALONE_SECONDS), ALONE_REQUESTS))
        for kind, draw in mix.items()
    }
    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(list, client(port, mix, seed, seconds)) for seed in range(CLIENTS)]
        heaps = []
        for _ in range(seconds):
            time.sleep(1)
            heaps.append(heap_mib(pid))
        loaded: list[tuple[str, float]] = [timing for run in runs for timing in run.result()]

    print(f"| ms | 1 client: median | 95% | {CLIENTS} clients: median | 95% |\n|---|--:|--:|--:|--:|")
    for kind in mix:
        cells = (spread([ms for of, ms in run if of == kind]) for run in (alone[kind], loaded))
        print(f"| {kind} | {' | '.join(cells)} |")
    peaks = [max(heaps[seconds * part // 4 : seconds * (part + 1) // 4]) for part in range(4)]
    print(f"{len(loaded)} requests in {seconds} s, and no error.")
    print("Peak heap in each quarter, MiB:", ", ".join(f"{peak:.0f}" for peak in peaks))
    if peaks[3] > 1.1 * peaks[1]:
        sys.exit("memory is not flat")


@contextmanager
def serving(tagcube: list[str]) -> Iterator[tuple[int, int]]:
    """The server's process and port."""
    command = [*tagcube, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stderr or [] if line.startswith("Listening on"))
            yield server.pid, int(line.rpartition(":")[2].partition("/")[0])
        finally:
            server.kill()


def main(binary: str, data: str, seconds: str = "60") -> None:
    tagcube = [binary, "--data", data]
    with serving(tagcube) as (pid, port):
        measure(tagcube, pid, port, int(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
