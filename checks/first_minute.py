"""A newcomer's first minute, against mocks of the default sources and at the default delays.

Usage: first_minute.py TAGCUBE
"""

import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from loopback import Mock

DELAY = 5
NOW = int(time.time())
LIKED = "kiln glaze stoneware porcelain raku celadon".split()
OTHER = """compiler database kernel startup election mortgage telescope vaccine football chess
    bicycle railway espresso guitar camera satellite browser payroll glacier opera""".split()
SHAPES = ["Notes on {} and {}", "Why {} needs {}", "A year of {}, with {}", "The {} guide to {}"]


class Post(NamedTuple):
    user: str
    link: str
    title: str
    time: int

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(self.time, UTC).isoformat()


def posts_of(source: str, count: int, users: int, words: list[str] | None = None) -> list[Post]:
    """Newest first. One in fifty is on the reader's subject, unless `words` are given."""
    draw = random.Random(source)

    def post(number: int) -> Post:
        subject = draw.sample(words or (OTHER if number % 50 else LIKED), 2)
        link = f"https://site{draw.randrange(900)}.example/{source}/{number}"
        title = draw.choice(SHAPES).format(*subject)
        return Post(f"u{draw.randrange(users)}", link, title, NOW - 90 * number)

    return [post(number) for number in range(count)]


STORIES, NOTES = posts_of("hn", 20_000, 5000), posts_of("notes", 5000, 400)
PINS = posts_of("pins", 2000, 100)


def algolia(path: str, query: dict[str, str]) -> Any:
    before = int(query.get("numericFilters", f"<{NOW + 1}").split("<")[1])
    author = query.get("tags", "").partition("author_")[2]
    found = [post for post in STORIES if post.time < before and author in ("", post.user)]
    hits = [{"author": p.user, "url": p.link, "title": p.title, "created_at_i": p.time} for p in found]
    return {"nbHits": len(hits), "hits": hits[:1000]} if path == "/api/v1/search_by_date" else None


def hypothesis(path: str, query: dict[str, str]) -> Any:
    before = datetime.fromisoformat(query.get("search_after", "9999-01-01T00:00Z")).timestamp()
    found = [post for post in NOTES if query.get("user") in (None, f"acct:{post.user}@hypothes.is")]
    rows = [
        {
            "user": f"acct:{p.user}@hypothes.is",
            "uri": p.link,
            "document": {"title": [p.title]},
            "created": p.date,
        }
        for p in found
        if p.time < before
    ]
    return {"total": len(found), "rows": rows[:200]} if path == "/api/search" else None


def pinboard(path: str, _: dict[str, str]) -> str | None:
    found = PINS[:50] if path == "/rss/recent/" else [p for p in PINS if path == f"/rss/u:{p.user}/"]
    item = "<item><link>{0.link}</link><title>{0.title}</title><dc:date>{0.date}</dc:date>"
    items = (item.format(post) + f"<dc:creator>{post.user}</dc:creator></item>" for post in found)
    return f"<RDF>{''.join(items)}</RDF>" if found else None


def serve() -> dict[str, Mock]:
    """By the address that each stands in for."""
    return {
        "https://hn.algolia.com": Mock(algolia),
        "https://hypothes.is": Mock(hypothesis),
        "https://feeds.pinboard.in": Mock(pinboard),
    }


def main(folder: Path) -> None:
    def tagcube(command: str) -> str:
        return subprocess.check_output([sys.argv[1], *command.split()], cwd=folder, text=True)

    own = posts_of("own", 30, 1, LIKED)
    entries = "".join(f'<DT><A HREF="{post.link}">{post.title}</A>\n' for post in own)
    (folder / "bookmarks.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{entries}</DL>")
    tagcube("init --like bookmarks.html --contact mailto:me@example.org")
    mocks, config = serve(), folder / "pipeline.toml"
    local = re.sub(
        r'(?m)^(\w*url) = "(.*)"', lambda key: f'{key[1]} = "{mocks[key[2]].url}"', config.read_text()
    )
    assert local.count("127.0.0.1") == 3, "every source must be at a mock"
    config.write_text(local)

    started = time.monotonic()
    print(tagcube("run --max-time 1m"))
    seconds = time.monotonic() - started
    posts = [json.loads(line) for line in tagcube("export --to jsonl").splitlines()]
    titled = Counter(post["source"] for post in posts if post["title"])
    assert titled.total() >= 3000 and len(titled) >= 3, titled
    for mock in mocks.values():
        gaps = [came - answered for (_, _, answered), (_, came, _) in itertools.pairwise(mock.log)]
        assert min(gaps) >= DELAY, mock.log
        assert not any(word in path for path, _, _ in mock.log for word in LIKED), mock.log
    titles = [row["title"] for row in json.loads(tagcube("recommend -n 10 --format json"))]
    assert len(titles) == 10 and all(any(word in title for word in LIKED) for title in titles), titles
    requests = sum(len(mock.log) for mock in mocks.values())
    print(
        f"{titled.total()} titled links {dict(titled)} from {requests} requests, ranked after {seconds:.0f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
