"""Times drawing a daily list with the sentence model from a new process, in a usual store and in a large one.

usage: today_speed.py TAGCUBE DATA_DIR [WORK_DIR]

The store holds real Hacker News stories, spread over the last 30 days, and one reader's latest bookmarks. The
large store repeats those stories under other addresses, so that no more titles have to be encoded.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from stream import DAY, MODEL, MOST_HISTORY

STORIES = 30_000
REPEATS = 11


def seconds(binary: str, folder: Path, *words: str) -> float:
    start = time.perf_counter()
    subprocess.run([binary, "--quiet", *words], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def copies(stories: pd.DataFrame, count: int) -> pd.DataFrame:
    table = pd.concat(
        stories.assign(link=stories.link + f"?copy={copy}", user=stories.user + f"-{copy}")
        for copy in range(count)
    )
    return table.assign(time=int(time.time()) - np.random.default_rng(0).integers(0, 30 * DAY, len(table)))


def main(binary: str, data: Path, work: Path) -> None:
    stories, savers = (
        pd.read_csv(data / f"stream/{name}.csv.gz", keep_default_na=False) for name in ("stories", "savers")
    )
    history = savers[savers.user == savers.user.mode()[0]].sort_values("time").tail(MOST_HISTORY)
    print("| Links | `index`, with encoding | The first `today` | Each `today --more` |\n|--:|--:|--:|--:|")
    for count in (1, 10):
        folder = work / f"today{count}"
        folder.mkdir(parents=True)
        (folder / "pipeline.toml").write_text(MODEL)
        copies(stories.tail(STORIES), count).to_csv(folder / "stories.csv", index=False)
        history[["link", "title", "tags", "time"]].to_csv(folder / "mine.csv", index=False)
        seconds(binary, folder, "import", "stories.csv", "--source", "hackernews")
        seconds(binary, folder, "import", "mine.csv", "--tag-separator", ",")
        indexed, first = seconds(binary, folder, "index"), seconds(binary, folder, "today")
        later = statistics.median(seconds(binary, folder, "today", "--more") for _ in range(REPEATS))
        print(f"| {count * STORIES:,} | {indexed:.1f} s | {first:.2f} s | {later:.2f} s |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]), Path((sys.argv[3:] or [scratch])[0]))
