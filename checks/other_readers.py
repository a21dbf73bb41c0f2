"""Other programs read tagcube's exports as it means them, and it reads the Parquet that DuckDB writes.

usage: other_readers.py TAGCUBE
"""

import csv
import importlib
import io
import json
import os
import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

POSTS: list[dict[str, object]] = [
    {
        "source": "local",
        "user": "ada",
        "link": "https://a.example/?x=1&region=2",
        "title": '<"日本" & more>',
        "note": "Two\nlines, quoted",
        "tags": ["a", "été"],
        "time": "2006-04-25T08:43:22Z",
        "private": False,
    },
    {
        "source": "local",
        "user": "ada",
        "link": "https://b.example/",
        "title": "",
        "note": "",
        "tags": [],
        "time": None,
        "private": True,
    },
]


class Links(HTMLParser):
    """Python's own HTML parser, which is also linkding's."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[dict[str, str | None]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.found.append(dict(attrs))


def run(command: str) -> str:
    arguments = [TAGCUBE, "--quiet", "--include-private", *command.split()]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout.decode()


def check_text_formats() -> None:
    first = POSTS[0]
    root = ElementTree.fromstring(run("export --to xml"))
    read = [root.get("user"), *map(root[0].get, ("href", "description", "extended", "tag", "time"))]
    assert read == ["ada", first["link"], first["title"], first["note"], "a été", first["time"]], read
    assert [post.get("shared") for post in root] == [None, "no"]

    links = Links()
    links.feed(run("export --to html"))
    assert links.found == [
        {"href": first["link"], "add_date": "1145954602", "private": "0", "tags": "a,été"},
        {"href": POSTS[1]["link"], "private": "1", "tags": ""},
    ], links.found

    row = next(csv.DictReader(io.StringIO(run("export --to csv"))))
    assert all(row[name] == first[name] for name in ("user", "link", "title", "note", "time")), row


def check_parquet() -> None:
    run("export --to parquet -o ours.parquet")
    database = importlib.import_module("duckdb").connect()
    time = "strftime(make_timestamp(epoch_us(time)), '%Y-%m-%dT%H:%M:%SZ')"
    select = f"SELECT source, p.user, link, title, note, tags, {time}, private FROM 'ours.parquet' p"
    rows = database.execute(select).fetchall()
    assert rows == [tuple(post.values()) for post in POSTS], rows

    database.execute("COPY (FROM 'ours.parquet') TO 'theirs.parquet'")
    run("import theirs.parquet --public --data copy")
    assert [json.loads(line) for line in run("export --to jsonl --data copy").splitlines()] == POSTS


if __name__ == "__main__":
    TAGCUBE = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("posts.json").write_text(json.dumps(POSTS), encoding="utf-8")
        run("import posts.json --public")
        check_text_formats()
        check_parquet()
    print("ElementTree, html.parser, csv and DuckDB read the exports")
