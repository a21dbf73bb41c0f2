"""The store that the browsers look at, and a server for it."""

import csv
import gzip
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MARKUP = '<img src=x onerror="document.title=1"><b>quokka</b>'
NOTE = "A note that runs to several lines on a phone, and so needs the whole width of the page. " * 3

# Real sets, and how many of the latest posts to take from each.
REAL_SETS = {"readers/lobsters-history.csv.gz": 5000, "stream/stories.csv.gz": 1000}


@dataclass
class Store:
    binary: str
    folder: Path
    # The most active person, the most used tags and the most saved link.
    reader: str = ""
    tag: str = ""
    other_tag: str = ""
    link: str = ""

    def tagcube(self, *args: str) -> str:
        return subprocess.check_output([self.binary, "--quiet", *args], cwd=self.folder, encoding="utf-8")

    def rows(self, *args: str) -> list[dict[str, Any]]:
        return list(json.loads(self.tagcube(*args, "--format", "json")))

    @property
    def export(self) -> Path:
        """A bookmark export to upload."""
        return self.folder / "bookmarks.html"

    def fill(self, data: Path | None) -> None:
        """Imports the real sets in `data` or, if they are not there, crawls the demo."""
        if data and data.is_dir():
            # In a folder without this, tagcube would use the data of `tagcube start`.
            (self.folder / "tagcube-data").mkdir()
            for name, count in REAL_SETS.items():
                self.import_as_recent(data / name, count)
        else:
            self.tagcube("init", "--demo")
            self.tagcube("run")
        posts = [json.loads(line) for line in self.tagcube("export", "--to", "jsonl").splitlines()]
        tagged = Counter(post["user"] for post in posts if post.get("tags"))
        (self.reader, _), (uploader, _) = tagged.most_common(2)
        tags = Counter(tag for post in posts for tag in post.get("tags") or [] if tag.isalpha())
        (self.tag, _), (self.other_tag, _) = tags.most_common(2)
        [(self.link, _)] = Counter(post["link"] for post in posts).most_common(1)
        self.export.write_text(self.tagcube("export", "--to", "html", "--user", uploader), encoding="utf-8")

        odd = [
            {
                "user": "stranger",
                "link": "http://q.example/" + "w" * 300,
                "title": MARKUP,
                "tags": ["quokka"],
            },
            {"user": "annotator", "link": self.link, "note": NOTE, "tags": [self.tag]},
            {"user": "me", "link": "http://open.example/", "tags": [self.tag]},
            {"user": "me", "link": "http://hidden.example/", "tags": [self.tag], "private": True},
        ]
        (self.folder / "odd.jsonl").write_text(
            "\n".join(json.dumps({"private": False, **post}) for post in odd)
        )
        self.tagcube("import", "odd.jsonl", "--public")
        self.tagcube("index")

    def import_as_recent(self, file: Path, count: int) -> None:
        """Moves the posts forward in time, so that "past week" and the daily list have links."""
        with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
            rows = sorted(csv.DictReader(lines), key=lambda row: int(row["time"]))[-count:]
        shift = int(time.time()) - int(rows[-1]["time"])
        with open(self.folder / "posts.csv", "w", encoding="utf-8", newline="") as out:
            table = csv.DictWriter(out, list(rows[0]))
            table.writeheader()
            table.writerows({**row, "time": int(row["time"]) + shift} for row in rows)
        self.tagcube("import", "posts.csv", "--public")

    @contextmanager
    def serving(self) -> Iterator[tuple[str, str]]:
        """The root of the site, and the path that signs `me` in."""
        command = [self.binary, "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                found = (re.search(r"(http\S+)(/sign-in\S+)", line) for line in server.stderr or [])
                yield next((match[1], match[2]) for match in found if match)
            finally:
                server.kill()
