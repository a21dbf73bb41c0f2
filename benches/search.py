"""What the search index adds to a first import and index, and how long a search takes in the running server.

usage: search.py TAGCUBE CORPUS_DIR

The corpus is that of corpus.py. The search index's time is that of an `index` which finds only the cube
current.
"""

import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

from serve_load import fetch, serving, spread

QUERIES = 200


def seconds(command: list[str]) -> float:
    start = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start


def queries(connection: HTTPConnection) -> dict[str, list[str]]:
    """Each is drawn from a recent post, so common tags come as often as they are used."""
    pages = (json.loads(fetch(connection, f"/api/recent?n=200&page={page}")) for page in range(1, 6))
    posts = random.Random(0).sample([post for page in pages for post in page], QUERIES)
    return {
        "a tag's word": [post["tags"][0] for post in posts],
        "two words of a title": [" ".join(post["title"].split()[-2:]) for post in posts],
        "a whole title": [post["title"] for post in posts],
        "an address": [post["link"] for post in posts],
        "`tag:` and `user:`": [f"tag:{post['tags'][0]} user:{post['user']}" for post in posts],
        "`site:`": [f"site:{post['link'].split('/')[2]}" for post in posts],
        "a word that every post has": ["subject"] * 10,
    }


def milliseconds(connection: HTTPConnection, path: str) -> float:
    start = time.monotonic()
    if b'"total":0' in fetch(connection, path):
        sys.exit(f"{path} found nothing")
    return 1000 * (time.monotonic() - start)


def main(binary: str, corpus: str) -> None:
    with tempfile.TemporaryDirectory() as data:
        tagcube, folder = [binary, "--data", data], Path(data) / "index" / "public.search"
        whole = seconds([*tagcube, "import", corpus, "--quiet"]) + seconds([*tagcube, "index", "--quiet"])
        size = sum(file.stat().st_size for file in folder.iterdir())
        shutil.rmtree(folder)
        search = seconds([*tagcube, "index", "--quiet"])
        rest = whole - search
        print(f"Index: {size >> 20} MiB, {search:.1f} s, {search / rest:.2f} times the other {rest:.1f} s.")
        with serving(tagcube) as (_, port):
            connection, every = HTTPConnection("127.0.0.1", port), []
            print("| Query | API: median, ms | 95% | Page: median | 95% |\n|---|--:|--:|--:|--:|")
            for kind, typed in queries(connection).items():
                api, page = (
                    [milliseconds(connection, f"{path}?q={quote(q)}") for q in typed]
                    for path in ("/api/search", "/search")
                )
                print(f"| {kind} | {spread(api)} | {spread(page)} |")
                every += api + page
            print(f"The median of all is {statistics.median(every):.1f} ms.")


if __name__ == "__main__":
    main(*sys.argv[1:])
