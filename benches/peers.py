"""What a Python user would write for the same jobs, tuned as such a user would.

usage: peers.py import XML_DIR DB | neighbours DB | query DB

Each prints one JSON object of seconds.
"""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from implicit.nearest_neighbours import all_pairs_knn
from lxml import etree
from pyarrow import csv, parquet
from sparse_dot_topn import sp_matmul_topn

THREADS = os.cpu_count()
Seconds = dict[str, float]


def load_xml(folder: str, db: str) -> Seconds:
    start = time.perf_counter()
    con = sqlite3.connect(db)
    con.executescript(
        """PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-400000;
        CREATE TABLE users(id INTEGER PRIMARY KEY, name); CREATE TABLE links(id INTEGER PRIMARY KEY, url);
        CREATE TABLE tags(id INTEGER PRIMARY KEY, name); CREATE TABLE posts(user, link, title, note, time);
        CREATE TABLE uht(user, link, tag);"""
    )
    links: dict[str, int] = {}
    tags: dict[str, int] = {}
    for user, path in enumerate(sorted(Path(folder).glob("*.xml"))):
        root = etree.parse(path).getroot()
        posts, cells = [], []
        for post in root:
            link = links.setdefault(post.get("href"), len(links))
            posts.append((user, link, post.get("description"), post.get("extended"), post.get("time")))
            cells += [(user, link, tags.setdefault(t, len(tags))) for t in post.get("tag").split()]
        con.execute("INSERT INTO users VALUES(?,?)", (user, root.get("user")))
        con.executemany("INSERT INTO posts VALUES(?,?,?,?,?)", posts)
        con.executemany("INSERT INTO uht VALUES(?,?,?)", cells)
    con.executemany("INSERT INTO links(url, id) VALUES(?,?)", links.items())
    con.executemany("INSERT INTO tags(name, id) VALUES(?,?)", tags.items())
    con.executescript(
        """CREATE UNIQUE INDEX a ON links(url); CREATE UNIQUE INDEX b ON tags(name);
        CREATE UNIQUE INDEX c ON posts(user, link); CREATE INDEX d ON uht(user, link);"""
    )
    con.close()
    return {"import": time.perf_counter() - start}


def matrices(db: str) -> list[sp.csr_matrix]:
    cells = sqlite3.connect(db).execute("SELECT * FROM uht").fetchall()
    user, link, tag = np.array(cells, dtype=np.int32).T
    ones = np.ones(len(user), dtype=np.float32)
    return [sp.csr_matrix((ones, pair)) for pair in ((link, tag), (user, tag), (user, link))]


def unit_rows(matrix: sp.csr_matrix) -> sp.csr_matrix:
    return (sp.diags(1 / np.sqrt(matrix.multiply(matrix).sum(1).A1)) @ matrix).tocsr()


def neighbours(db: str) -> Seconds:
    """Top 20 related tags of every tag, by the faster of two libraries.

    `product` is the product alone. `whole` is the job that tagcube does: from a saved index to CSV.
    """
    saved, names_file = Path(db).with_suffix(".npz"), Path(db).with_suffix(".parquet")
    sp.save_npz(saved, matrices(db)[0].T.tocsr(), compressed=False)
    spellings = [name for (name,) in sqlite3.connect(db).execute("SELECT name FROM tags ORDER BY id")]
    parquet.write_table(pa.table({"name": spellings}), names_file)

    start = time.perf_counter()
    tags, names = unit_rows(sp.load_npz(saved)), parquet.read_table(names_file)["name"]
    flipped = tags.T.tocsr()
    loaded = time.perf_counter()
    nearest = sp_matmul_topn(tags, flipped, top_n=21, n_threads=THREADS, sort=True).tocoo()
    multiplied = time.perf_counter()
    columns = {"of": names.take(nearest.row), "name": names.take(nearest.col), "score": nearest.data}
    csv.write_csv(pa.table(columns), os.devnull)
    written = time.perf_counter()

    wide = flipped.astype(np.float64)
    widened = time.perf_counter()
    all_pairs_knn(wide, 21, num_threads=THREADS, show_progress=False)
    product = min(multiplied - loaded, time.perf_counter() - widened)
    return {"product": product, "whole": (loaded - start) + product + (written - multiplied)}


def query(db: str) -> Seconds:
    """The uth ranker's top 20: from a cold start for one user, then for every user."""
    start = time.perf_counter()
    link_tag, user_tag, _ = matrices(db)
    np.argpartition(-(link_tag @ user_tag[7].toarray().ravel()), 20)
    cold = time.perf_counter() - start
    flipped = link_tag.T.tocsr()
    start = time.perf_counter()
    sp_matmul_topn(user_tag, flipped, top_n=20, n_threads=THREADS, sort=True)
    return {"cold": cold, "uth_all": time.perf_counter() - start}


if __name__ == "__main__":
    jobs: dict[str, Callable[..., Seconds]] = {"import": load_xml, "neighbours": neighbours, "query": query}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
