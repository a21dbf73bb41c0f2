"""A standard parser and a real reader read the feeds."""

import os
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import unquote

import feedparser

from web.morning import today
from web.store import MARKUP
from web.trial import Trial


def a_feed_parser_reads_the_feeds(trial: Trial) -> None:
    store = trial.store
    asked = ["recommend", store.reader, "-n", "20"]
    rows = [row for row in store.rows(*asked) if row["score"] > 0]
    assert rows
    for source in (f"{trial.site}/feed/{store.reader}", store.tagcube(*asked, "--format", "atom")):
        feed = feedparser.parse(source)
        assert not feed.bozo and feed.version == "atom10" and feed.feed.updated_parsed
        read = [(entry.link, entry.title, entry.summary) for entry in feed.entries]
        assert read == [(row["link"], row["title"], row["why"]) for row in rows]
        assert len({entry.id for entry in feed.entries}) == len(rows)

    [entry] = feedparser.parse(f"{trial.site}/feed?tags=quokka&ranker=uth").entries
    assert (entry.title, entry.title_detail.type) == (MARKUP, "text/plain")


def newsboat_reads_the_daily_feed(trial: Trial) -> None:
    store = trial.store
    [key] = store.rows("key", store.reader, "--public-url", trial.site)
    (store.folder / "urls").write_text(key["feed"] + "\n")
    command = ["newsboat", "--url-file=urls", "--cache-file=cache.db", "--execute", "reload"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(store.folder), "LANG": "C.UTF-8"}
    for _ in range(2):
        links = today(trial)
        subprocess.run(command, cwd=store.folder, env=environment, check=True)
        with closing(sqlite3.connect(store.folder / "cache.db")) as cache:
            read = cache.execute("SELECT url FROM rss_item").fetchall()
        assert sorted(unquote(url) for (url,) in read) == sorted(map(unquote, links)), read
        store.tagcube("today", store.reader, "--more", "-n", "2")

    feed = feedparser.parse(key["feed"])
    assert not feed.bozo and feed.feed.title == f"Daily links for {store.reader}"
