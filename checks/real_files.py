"""Imports other people's real exports and data sets, and compares the counts with the published ones.

usage: real_files.py TAGCUBE SHARED
"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Post = dict[str, Any]

# Users, links, tags and assignments, with tags in lower case but for MovieLens's. BibSonomy's files
# list 161,509 assignments, of which eight repeat a tag within one post.
DATA_SETS = {
    "bibsonomy": (788, 8711, 5757, 161501),
    "lastfm-2k": (1892, 12523, 9749, 186479),
    "movielens-small": (61, 689, 582, 1296),
    "citeulike-a.csv.gz": (5551, 16980, 0, 0),
}
CITEULIKE_POSTS = 204986


@dataclass
class Imported:
    status: int
    records: int
    posts: list[Post]


def imported(tagcube: str, path: Path, *flags: str) -> Imported:
    with tempfile.TemporaryDirectory() as folder:
        command = [tagcube, "--data", folder, "--quiet"]
        run = subprocess.run(
            [*command, "import", str(path), "--format", "json", *flags], capture_output=True, check=False
        )
        export = [*command, "export", "--to", "jsonl", "--include-private"]
        lines = subprocess.run(export, capture_output=True, check=True).stdout.splitlines()
    records = sum(row["records"] for row in json.loads(run.stdout))
    return Imported(run.returncode, records, [json.loads(line) for line in lines])


def web_posts(found: Imported) -> list[Post]:
    return [post for post in found.posts if post["link"].lower().startswith(("http://", "https://"))]


def exports(tagcube: str, folder: Path) -> Iterator[tuple[str, object, object]]:
    with (folder / "EXPECTED.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        name, records = row["file"], int(row["bookmarks"])
        links, assignments = int(row["http_distinct_urls"]), int(row["http_distinct_url_lowertag"])
        # The table splits every list at commas, and notes the one file that has spaces.
        if "5 assignments if split on spaces" in row["notes"]:
            assignments = 5
        # A person's export is private, and del.icio.us XML is a collection. `--public` lifts no flag.
        flagged = int(row["http_distinct_private"])
        private = flagged if "-xml/" in name else links

        found = imported(tagcube, folder / name)
        web = web_posts(found)
        pairs = {(post["link"], tag.lower()) for post in web for tag in post["tags"]}
        counts = (found.status, found.records, len(web), sum(post["private"] for post in web), len(pairs))
        published = web_posts(imported(tagcube, folder / name, "--public"))
        yield f"{name} with --public", sum(post["private"] for post in published), flagged
        # An empty file is refused.
        yield name, counts, (int(records == 0), records, links, private, assignments)


def shape(posts: list[Post], *, fold_case: bool) -> tuple[int, int, int, int]:
    cells = {
        (post["user"], post["link"], tag.lower() if fold_case else tag)
        for post in posts
        for tag in post["tags"]
    }
    users, links = {post["user"] for post in posts}, {post["link"] for post in posts}
    return len(users), len(links), len({tag for _, _, tag in cells}), len(cells)


def data_sets(tagcube: str, folder: Path) -> Iterator[tuple[str, object, object]]:
    for name, expected in DATA_SETS.items():
        posts = imported(tagcube, folder / name).posts
        yield name, shape(posts, fold_case=name != "movielens-small"), expected
        if name.startswith("citeulike"):
            yield name, len(posts), CITEULIKE_POSTS
    for path in sorted(folder.glob("splits/*.csv.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as table:
            rows = {(row["user"], row["link"], row.get("tag", "")) for row in csv.DictReader(table)}
        posts = imported(tagcube, path).posts
        stored = {(post["user"], post["link"], tag) for post in posts for tag in post["tags"] or [""]}
        yield path.name, len(rows ^ stored), 0


def main() -> int:
    tagcube, shared = sys.argv[1], Path(sys.argv[2])
    results = [*exports(tagcube, shared / "samples/exports"), *data_sets(tagcube, shared / "data")]
    wrong = [(name, found, expected) for name, found, expected in results if found != expected]
    for name, found, expected in wrong:
        print(f"{name}: found {found}, expected {expected}")
    print(f"{len(results) - len(wrong)} of {len(results)} counts are right")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
