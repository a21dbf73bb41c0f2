"""A year of daily runs against a mock of Hacker News, on a clock that `faketime` moves.

usage: year.py TAGCUBE [DAYS]

Each day 200 stories arrive from a pool of 3,000 people, and a run makes 40 requests and records them. A
reader then takes their list, saves one link and dismisses one. Times are the processor's. It fails if the
folder outgrows the posts.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from loopback import Mock

DAY, STORIES, PEOPLE = 86_400, 200, 3000
WORDS = [
    f"{start}{end}"
    for start in "ka lo mi ne pu ra so tu".split()
    for end in "bar dek fin gol hum jas lin mor".split()
]
CONFIG = """contact = "mailto:me@example.org"
[[source]]
name = "news"
kind = "hackernews"
url = "{}"
delay = "1ms"
record = true
keep_recordings = "30d"
"""


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def processor_time() -> float:
    return os.times().children_user + os.times().children_system


def main(binary: str, folder: Path, days: int) -> None:
    draw, start, data = random.Random(2006), int(time.time()), folder / "tagcube-data"
    stories: list[dict[str, Any]] = []

    def search(path: str, query: dict[str, str]) -> Any:
        before = int(query.get("numericFilters", "<9999999999").split("<")[1])
        author = query.get("tags", "").partition("author_")[2]
        hits = [
            one for one in reversed(stories) if one["created_at_i"] < before and author in ("", one["author"])
        ]
        return {"nbHits": len(hits), "hits": hits[:1000]} if path == "/api/v1/search_by_date" else None

    def tagcube(day: int, command: str) -> tuple[str, float]:
        began, clock = processor_time(), ["faketime", "--exclude-monotonic", "-f", f"+{day}d"]
        printed = subprocess.check_output(
            [*clock, binary, "--quiet", *command.split()],
            cwd=folder,
            text=True,
            env=os.environ | {"NO_FAKE_STAT": "1"},
        )
        return printed, processor_time() - began

    (folder / "pipeline.toml").write_text(CONFIG.format(Mock(search).url))
    own = (f"https://own.example/{at},{' '.join(draw.sample(WORDS[:8], 4))}\n" for at in range(30))
    (folder / "own.csv").write_text("link,title\n" + "".join(own))
    tagcube(0, "import own.csv")
    print("| Day | Posts | Folder, MiB | Bytes a post | `run`, s | `today`, s |\n|--:|--:|--:|--:|--:|--:|")
    runs, lists, shares = [], [], []
    for day in range(1, days + 1):
        # After the last run: a listed post that a reading should have seen waits for the next reading.
        morning = int(time.time()) + (day - 1) * DAY + 1
        for at in range(STORIES):
            link = f"https://site{draw.randrange(2000)}.example/{len(stories)}"
            story = {
                "author": f"u{draw.randrange(PEOPLE)}",
                "url": link,
                "title": " ".join(draw.sample(WORDS, 6)),
            }
            stories.append(story | {"created_at_i": morning + at * DAY // STORIES})
        runs.append(tagcube(day, "run --max-requests 40")[1])
        # The file system keeps the true time.
        for file in (data / "recordings").iterdir():
            if file.stat().st_mtime < start + DAY:
                os.utime(file, (start + day * DAY,) * 2)
        printed, seconds = tagcube(day, "today --format json")
        lists.append(seconds)
        for verb, row in zip(["save", "dismiss"], json.loads(printed), strict=False):
            tagcube(day, f"{verb} {row['link']}")
        tagcube(day, "status --check")
        if day % (days // 4) == 0:
            posts = json.loads(tagcube(day, "stats --format json")[0])["posts"]
            assert posts == len(stories), posts
            shares.append(size(data) / posts)
            times = " | ".join(f"{statistics.mean(all_of[-28:]):.2f}" for all_of in (runs, lists))
            print(
                f"| {day} | {posts:,} | {size(data) / 2**20:.0f} | {shares[-1]:,.0f} | {times} |", flush=True
            )
    assert shares[-1] <= shares[0] and len(list((data / "recordings").iterdir())) <= 32


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch), int(sys.argv[2]) if len(sys.argv) > 2 else 364)
