"""A month of mornings: real Lobsters readers get a list each day, and save what they really posted.

usage: daily.py TAGCUBE DATA_DIR [--earlier]

Each day's real stories arrive as strangers' posts. Next morning each reader gets ten links, and a hit is one
that they posted themselves that day. The month is replayed twice: with whole histories, and with each
reader's last ten posts only, as for a newcomer with a small export. Needs libfaketime's `faketime`.

--earlier  replays the last month of the histories instead. Settings are chosen on that one
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from readers import DAY, HOUR, LEAST_HISTORY, load

DAYS = 30
N = 10
# Of the links that a reader did not post, they dismiss the first few that have none of their tags.
DISMISSALS = 2


@dataclass
class Tally:
    hits: int = 0
    repeats: int = 0
    new: int = 0
    short_days: int = 0
    # Days on which the list was short although `--more` then found another link.
    needlessly_short: int = 0
    seen: set[tuple[str, str]] = field(default_factory=set)

    def count(self, user: str, links: list[str], own: set[str]) -> None:
        fresh = [link for link in links if (user, link) not in self.seen]
        self.seen.update((user, link) for link in links)
        self.hits += len(own.intersection(fresh))
        self.repeats += len(links) - len(fresh)
        self.new += len(fresh)
        self.short_days += len(links) < N


@dataclass
class Folder:
    binary: str
    path: Path
    now: int

    def run(self, *args: str) -> str:
        command = ["faketime", f"@{self.now}", self.binary, "--quiet", *args]
        return subprocess.check_output(command, cwd=self.path, text=True)

    def add(self, posts: pd.DataFrame, visibility: str) -> None:
        if len(posts):
            posts.to_csv(self.path / "posts.csv", index=False)
            self.run("import", "posts.csv", "--tag-separator", ",", visibility)

    def links(self, *args: str) -> list[str]:
        return [row["link"] for row in json.loads(self.run(*args, "--format", "json")) if row["score"] > 0]


@dataclass
class Month:
    history: pd.DataFrame
    stories: pd.DataFrame
    start: int

    def __post_init__(self) -> None:
        sizes = self.history.groupby("user").size()
        active = self.stories[self.stories.user.isin(sizes[sizes >= LEAST_HISTORY].index)].user
        self.readers = sorted(set(active))
        self.tags = dict(zip(self.stories.link, self.stories.tags.str.split(","), strict=True))
        self.own_tags = self.history.tags.str.split(",").groupby(self.history.user).sum().map(set)

    def day(self, number: int) -> pd.DataFrame:
        return self.stories[(self.stories.time - self.start) // DAY == number]

    def unwanted(self, user: str, links: list[str], own: set[str]) -> list[str]:
        others = [link for link in links if link in self.tags and link not in own]
        return [link for link in others if self.own_tags[user].isdisjoint(self.tags[link])][:DISMISSALS]


def replay(month: Month, folder: Folder, way: str) -> Tally:
    tally = Tally()
    for number in range(DAYS):
        folder.now = month.start + (number + 1) * DAY + 7 * HOUR
        stories = month.day(number)
        folder.add(stories.assign(user=[f"stranger{number}-{n}" for n in range(len(stories))]), "--public")
        folder.run("index")
        if way == "feed":
            rows = pd.read_csv(
                io.StringIO(folder.run("recommend", "--all", "--since", "7d", "--format", "csv"))
            )
            lists = dict(rows[rows.score > 0].groupby("user").link.agg(list))
        else:
            lists = {user: folder.links("today", user) for user in month.readers}
        for user in month.readers:
            links, own = lists.get(user, []), set(stories.link[stories.user == user])
            tally.count(user, links, own)
            if way != "feed" and len(links) < N:
                tally.needlessly_short += bool(folder.links("today", user, "--more"))
            if way == "feedback":
                for link in stories.link[stories.user == user]:
                    folder.run("save", link, "--tags", ",".join(month.tags[link]), "--user", user)
                if unwanted := month.unwanted(user, links, own):
                    folder.run("dismiss", *unwanted, "--user", user)
    return tally


def main(binary: str, data: Path, flags: list[str], is_short: bool) -> None:
    history, stories = load(data, "lobsters", "history"), load(data, "lobsters", "new")
    start = int(stories.time.min()) // DAY * DAY
    if "--earlier" in flags:
        start -= DAYS * DAY
        history, stories = history[history.time < start], history[history.time >= start]
    month = Month(history, stories[stories.time < start + DAYS * DAY], start)
    if is_short:
        later = history.sort_values("time").groupby("user").cumcount(ascending=False)
        history = history[~history.user.isin(month.readers) | (later.sort_index() < LEAST_HISTORY)]
    ways = {"feed": "`recommend --since 7d`", "plain": "`today`", "feedback": "`today`, with feedback"}
    with tempfile.TemporaryDirectory() as scratch:
        first = Folder(binary, Path(scratch, "first"), start)
        # In a folder without `tagcube-data`, tagcube would use the data of `tagcube start`.
        (first.path / "tagcube-data").mkdir(parents=True)
        first.add(history, "--public")
        first.run("index")
        folders = [Folder(binary, shutil.copytree(first.path, Path(scratch, way)), start) for way in ways]
        with ThreadPoolExecutor() as pool:
            tallies = list(pool.map(replay, [month] * len(ways), folders, ways))
    posted = month.stories.user.isin(month.readers).sum()
    print(f"{len(month.readers)} readers posted {posted} of {len(month.stories)} stories\n")
    print("| List | Hits | New links | Repeats | Short days |\n|---|---|---|---|---|")
    for label, tally in zip(ways.values(), tallies, strict=True):
        print(f"| {label} | {tally.hits} | {tally.new:,} | {tally.repeats:,} | {tally.short_days} |")
    print(f"\nShort although another link fitted: {sum(tally.needlessly_short for tally in tallies)} days")


if __name__ == "__main__":
    for short in (False, True):
        print("From ten posts:" if short else "With whole histories:")
        main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]), sys.argv[3:], short)
