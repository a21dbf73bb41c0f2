"""200 and 2,000 followed feeds are refreshed politely, in time and memory in proportion to their number.

usage: follows.py TAGCUBE

Each mock host has ten feeds of twenty entries, and a robots.txt that forbids one of the feeds.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from email.utils import formatdate
from pathlib import Path

from loopback import Mock, run_measured

FEEDS_PER_HOST = 10
ENTRIES = 20
DELAY = 0.2
DAY = 86400


def answer(path: str, _: dict[str, str]) -> str:
    if path == "/robots.txt":
        return "User-agent: *\nDisallow: /0"
    now = time.time()
    items = "".join(
        f"<item><link>https://blog.example{path}/{now}/{n}</link><title>Entry {n}</title>"
        f"<description>{'Some words. ' * 40}</description>"
        f"<pubDate>{formatdate(now - 4 * n * DAY)}</pubDate></item>"
        for n in range(ENTRIES)
    )
    return f"<rss><channel><title>Feed {path}</title>{items}</channel></rss>"


def measure(tagcube: str, feeds: int) -> tuple[float, float]:
    """Refreshes this many feeds, all of which have new entries. Returns the CPU seconds and the peak MiB."""
    hosts = [Mock(answer) for _ in range(feeds // FEEDS_PER_HOST)]
    with tempfile.TemporaryDirectory() as folder:

        def run(*args: str) -> str:
            return subprocess.run(
                [tagcube, *args, "-q"], cwd=folder, check=True, capture_output=True, text=True
            ).stdout

        Path(folder, "pipeline.toml").write_text(f"[pages]\ndelay = '{int(DELAY * 1000)}ms'\n")
        outlines = "".join(
            f"<outline xmlUrl='{host.url}/{n}'/>" for host in hosts for n in range(FEEDS_PER_HOST)
        )
        Path(folder, "feeds.opml").write_text(f"<opml><body>{outlines}</body></opml>")
        run("follow", "feeds.opml")
        run("run")
        store = sqlite3.connect(Path(folder, "tagcube-data/store.db"), isolation_level=None)
        store.execute("UPDATE follows SET due_at = 1")
        before = [len(host.log) for host in hosts]

        started = time.monotonic()
        cpu, peak = run_measured([tagcube, "run", "-q"], folder)
        wall = time.monotonic() - started

        states = [row["state"] for row in json.loads(run("follow", "--format", "json"))]
        assert (states.count("ok"), states.count("forbidden")) == (feeds - len(hosts), len(hosts))
        hours = store.execute(
            "SELECT count(*) FROM follows WHERE state = 'ok' GROUP BY due_at / 3600 % 24"
        ).fetchall()
        store.close()
    for host, earlier in zip(hosts, before, strict=True):
        paths = [path for path, _, _ in host.log]
        assert paths[0] == "/robots.txt" and paths.count("/robots.txt") == 1 and "/0" not in paths
        assert sorted(paths[earlier:]) == [f"/{n}" for n in range(1, FEEDS_PER_HOST)]
        assert host.is_spaced(DELAY)
    busiest = max(count for (count,) in hours)
    assert busiest < feeds / 6, "the next visits are not spread over the day"
    print(f"{feeds:5} feeds: {wall:5.1f} s, {cpu:5.2f} s CPU, {peak:4.0f} MiB, busiest hour {busiest}")
    return cpu, peak


if __name__ == "__main__":
    binary = str(Path(sys.argv[1]).resolve())
    (small_cpu, small_peak), (large_cpu, large_peak) = measure(binary, 200), measure(binary, 2000)
    # Ten times the feeds. Work that grew with their square would take a hundred times as long.
    sys.exit(int(large_cpu > 20 * small_cpu or large_peak > 10 * small_peak))
