"""`check` is as fast as politeness allows, survives kills and bad pages, and is not fooled by an outage.

usage: library.py TAGCUBE [DELAY]

DELAY is the seconds between requests to one host in the trial of 500 hosts. The default is tagcube's, 5.
"""

import gzip
import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from loopback import Answer, Mock, Reply, run_measured

TAGCUBE = str(Path(sys.argv[1]).resolve())
DELAY = float(sys.argv[2]) if len(sys.argv) > 2 else 5.0
SHORT_DELAY = 0.2
PARAGRAPH = "<p>" + "A wood kiln is fired for three days, and then left to cool for a week. " * 6 + "</p>"


def site(number: int) -> Answer:
    """A site on which every tenth page is missing."""

    def answer(path: str, _: dict[str, str]) -> str | None:
        if path == "/robots.txt":
            return "User-agent: *\nDisallow: /private"
        return None if path.endswith("9") else f"<title>Site {number} {path}</title>{PARAGRAPH * 10}"

    return answer


class Library:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def run(self, *args: str, statuses: tuple[int, ...] = (0,)) -> str:
        ran = subprocess.run([TAGCUBE, *args, "-q"], cwd=self.folder, capture_output=True, text=True)
        assert ran.returncode in statuses, ran.stderr
        return ran.stdout

    def report(self) -> list[dict[str, Any]]:
        return list(json.loads(self.run("check", "--report", "--format", "json")))

    def states(self) -> Counter[str]:
        return Counter(row["state"] for row in self.report())

    def start_check(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen([TAGCUBE, "check", "-q"], cwd=self.folder)

    def measure_check(self) -> tuple[float, str]:
        """Returns the seconds that a check took, and its other costs in words."""
        started = time.monotonic()
        cpu, peak = run_measured([TAGCUBE, "check", "-q"], self.folder)
        assert peak < 500
        return time.monotonic() - started, f"{cpu:.1f} s CPU, {peak:.0f} MiB"


@contextmanager
def library(links: list[str], delay: float, hosts: list[Mock]) -> Iterator[Library]:
    """A data folder with these bookmarks, the newest first. No host may get an early request."""
    with tempfile.TemporaryDirectory() as folder:
        config = f"[pages]\ndelay = '{int(delay * 1000)}ms'\nhosts = ['127.0.0.1']\n"
        Path(folder, "pipeline.toml").write_text(config)
        rows = "".join(f"{link},{1_600_000_000 - age}\n" for age, link in enumerate(links))
        Path(folder, "links.csv").write_text(f"url,time\n{rows}")
        Library(folder).run("import", "links.csv")
        yield Library(folder)
    assert all(host.is_spaced(delay) for host in hosts), "a request came early"


def pages_of(hosts: list[Mock], count: int) -> list[str]:
    return [f"{host.url}/posts/{n}" for n in range(count) for host in hosts]


def wait_until(is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def requests_to(hosts: list[Mock]) -> int:
    return sum(len(host.log) for host in hosts)


def many_hosts() -> None:
    hosts = [Mock(site(n)) for n in range(500)]
    with library(pages_of(hosts, 10), DELAY, hosts) as mine:
        seconds, costs = mine.measure_check()
        assert mine.states() == {"ok": 4500, "dead": 500}
    # The last answers are all 404, which costs one more request to rule out a portal.
    assert requests_to(hosts) <= 500 * 11 + 3
    # Each host has robots.txt and ten pages, with a delay between each two.
    bound = 10 * DELAY
    print(f"5,000 bookmarks on 500 hosts: {seconds:.1f} s against a lower bound of {bound:.0f} s, {costs}")
    assert seconds < 2 * bound


def one_large_host() -> None:
    large, others = Mock(site(0)), [Mock(site(n)) for n in range(1, 101)]
    with library(pages_of([large], 2000) + pages_of(others, 3), SHORT_DELAY, [large, *others]) as mine:
        check = mine.start_check()
        wait_until(lambda: requests_to(others) >= 400)
        check.terminate()
        assert check.wait() == 0
    print(f"100 small hosts were done when one with 2,000 newer bookmarks had had {len(large.log)} requests")
    assert len(large.log) < 200


def outage(kind: str) -> None:
    portal, is_down = Mock(lambda *_: "<title>Seaside Inn</title><p>Enjoy your stay."), False
    intercepted = {
        "portal that redirects": Reply(302, {"Location": f"{portal.url}/"}),
        "portal that answers": "<title>Seaside Inn</title><p>Enjoy your stay.",
    }.get(kind)

    def answer(number: int) -> Answer:
        return lambda path, query: intercepted if is_down and intercepted else site(number)(path, query)

    hosts = [Mock(answer(n)) for n in range(50)]
    with library(pages_of(hosts, 9), 0.5, hosts) as mine:
        check = mine.start_check()
        wait_until(lambda: requests_to(hosts) >= 250)
        is_down = True
        for host in hosts if intercepted is None else []:
            host.refuse_connections()
        assert check.wait() == 75
        states = mine.states()
        assert set(states) <= {"ok", "unreachable", "unchecked"} and states["ok"] < 300, states
        assert not any("Seaside" in row["title"] for row in mine.report())
        if intercepted:
            is_down = False
            mine.run("check")
            assert mine.states() == {"ok": 450}
    print(f"{kind}, from half-way: {dict(states)}")


def bad_pages() -> None:
    def drip() -> Iterator[bytes]:
        while True:
            yield b" "
            time.sleep(0.5)

    spaces = b" " * (1 << 20)
    bodies: dict[str, Callable[[], Iterator[bytes]]] = {
        "/endless": lambda: itertools.repeat(PARAGRAPH.encode() * 100),
        "/huge": lambda: itertools.repeat(spaces, 2000),
        "/drip": drip,
        "/nested": lambda: itertools.repeat(b"<div><table><tr><td><b>" * 1000, 150),
        "/bomb": lambda: itertools.repeat(gzip.compress(spaces * 100), 100),
    }

    def answer(path: str, query: dict[str, str]) -> Any:
        if path not in bodies:
            return site(0)(path, query)
        title, is_packed = f"<title>Bad {path}</title>".encode(), path == "/bomb"
        headers = {"Content-Type": "text/html"} | ({"Content-Encoding": "gzip"} if is_packed else {})
        return Reply(
            200, headers, itertools.chain([gzip.compress(title) if is_packed else title], bodies[path]())
        )

    bad, good = [Mock(answer) for _ in bodies], [Mock(site(n)) for n in range(1, 21)]
    links = [host.url + path for host, path in zip(bad, bodies, strict=True)] + pages_of(bad + good, 5)
    with library(links, SHORT_DELAY, bad + good) as mine:
        seconds, costs = mine.measure_check()
        assert mine.states() == {"ok": len(links)}
        assert all(row["title"].startswith("Site") for row in mine.report()[len(bad) :])
    print(f"endless, huge, dripping, nested and gzip-bomb pages among 125 others: {seconds:.1f} s, {costs}")


def kills() -> None:
    hosts = [Mock(site(n)) for n in range(50)]
    with library(pages_of(hosts, 20), 0.5, hosts) as mine:
        for requests in (225, 525, 825):
            check = mine.start_check()
            wait_until(lambda: requests_to(hosts) >= requests)  # noqa: B023
            check.kill()
            check.wait()
        mine.run("check")
        assert mine.states() == {"ok": 900, "dead": 100}
    repeated = requests_to(hosts) - 50 * 21
    print(f"1,000 bookmarks on 50 hosts, killed three times: {repeated} requests repeated")
    assert repeated <= 3 * 3 * len(hosts), "a kill lost more than three requests to each host"


if __name__ == "__main__":
    # The mocks need a file for each host, and one for each connection.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4096, most_files), most_files))
    one_large_host()
    for kind in ("no network", "portal that redirects", "portal that answers"):
        outage(kind)
    bad_pages()
    kills()
    many_hosts()
