"""How often `suggest-tags --untagged` is right, and for how many posts it speaks.

usage: untagged.py TAGCUBE DATA_DIR [--check]

It hides the tags of each person's latest fifth. In a second store, every fourth person's earlier posts are
private, as a reader's own are. In a third, those people have no tags at all.

--check  uses only the first store, and fails under the floors or if the scores claim too much
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

LEAST_POSTS = 20
MOST_PEOPLE = 200
# The share of first suggestions that are right, and of posts that get one.
FLOORS = {"exports": (0.6, 0.3), "lobsters": (0.6, 0.3), "bibsonomy": (0.6, 0.3)}
# How far the mean score may lie above the share that is right.
MOST_OVERCLAIM = 0.08


def load(data: Path, name: str) -> pd.DataFrame:
    """The tagged posts, oldest first, with their tags as sets."""
    file = data / (
        "splits/bibsonomy-train.csv.gz" if name == "bibsonomy" else f"readers/{name}-history.csv.gz"
    )
    rows = pd.read_csv(file, dtype=str, keep_default_na=False).rename(columns={"tag": "tags", "item": "link"})
    rows = rows[rows.tags != ""].reindex(columns=["user", "link", "title", "tags", "time"], fill_value="")
    posts = rows.groupby(["user", "link"], as_index=False).agg(
        {"title": "first", "tags": ",".join, "time": "min"}
    )
    return posts.sort_values("time", key=lambda times: times.astype(int), kind="stable")


def is_latest(posts: pd.DataFrame) -> pd.Series:
    people = posts.groupby("user")
    size = people.link.transform("size")
    return (people.cumcount(ascending=False) < size // 5) & (size >= LEAST_POSTS)


def key(tag: str) -> str:
    return "_".join(tag.lower().split())


@contextmanager
def hiding(
    binary: str, posts: pd.DataFrame, earlier: str
) -> Iterator[tuple[str, dict[tuple[str, str], set[str]]]]:
    """A data folder in which some people's posts are private, and the tags that are hidden there."""
    is_asked, is_new = is_latest(posts), earlier == "none"
    people = sorted(set(posts.user[is_asked]))[:: 1 if earlier == "public" else 4][:MOST_PEOPLE]
    is_asked &= posts.user.isin(people)
    is_hidden = posts.user.isin(people) if is_new else is_asked
    is_private = is_asked if earlier == "public" else posts.user.isin(people)
    table = posts.assign(tags=posts.tags.mask(is_hidden, ""), private=is_private)
    with tempfile.TemporaryDirectory() as data:
        command = [binary, "import", "-", "--tag-separator", ",", "--data", data, "--quiet"]
        subprocess.run(
            command, input=table.to_csv(index=False), text=True, check=True, stdout=subprocess.DEVNULL
        )
        asked = posts[is_asked]
        tags = (set(map(key, tags.split(","))) for tags in asked.tags)
        yield data, dict(zip(zip(asked.user, asked.link, strict=True), tags, strict=True))


def measure(binary: str, posts: pd.DataFrame, earlier: str) -> tuple[int, float, float, float]:
    """The posts asked about, the share with a suggestion, and how right and how sure the first ones are."""
    firsts = []
    with hiding(binary, posts, earlier) as (data, hidden):
        for user in sorted({user for user, _ in hidden}):
            command = [binary, "suggest-tags", "--untagged", "--user", user, "-n", "1", "--format", "json"]
            rows = json.loads(subprocess.check_output([*command, "--data", data, "--quiet"]))
            asked = (row for row in rows if (user, row["link"]) in hidden)
            firsts += [(key(row["tag"]) in hidden[user, row["link"]], row["score"]) for row in asked]
    right, claimed = np.mean(firsts, axis=0) if firsts else (np.nan, np.nan)
    return len(hidden), len(firsts) / len(hidden), right, claimed


def main(binary: str, data: str, option: str = "") -> None:
    print(
        "| Set | Earlier tags | Posts | With a suggestion | First is right | Mean score |\n"
        "|---|---|--:|--:|--:|--:|"
    )
    for name, floors in FLOORS.items():
        for earlier in ("public",) if option == "--check" else ("public", "private", "none"):
            posts, spoken, right, claimed = measure(binary, load(Path(data), name), earlier)
            figures = f"{right:.0%} | {claimed:.2f}" if spoken else "- | -"
            print(f"| {name} | {earlier} | {posts:,} | {spoken:.0%} | {figures} |", flush=True)
            if option == "--check" and not (right >= floors[0] and spoken >= floors[1]):
                sys.exit(f"{name} is under its floors, {floors}")
            if option == "--check" and claimed > right + MOST_OVERCLAIM:
                sys.exit(f"the scores on {name} claim too much")


if __name__ == "__main__":
    main(*sys.argv[1:])
