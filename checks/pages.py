"""The text of real pages is extracted well and quickly, and the pages are found by phrases from it.

usage: pages.py TAGCUBE EXTRACT PAGES

EXTRACT is the `extract` example. PAGES has a `NAME.html.gz` for each key of its `ground-truth.json`,
perhaps in a subfolder, as in scrapinghub/article-extraction-benchmark. The F1 is that benchmark's.
"""

import gzip
import json
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import mean, median

import trafilatura
from loopback import Mock, Reply, run_measured

TAGCUBE, EXTRACT, PAGES = (Path(argument).resolve() for argument in sys.argv[1:4])
TRUTH = {
    name: page["articleBody"] for name, page in json.loads((PAGES / "ground-truth.json").read_text()).items()
}
HTML = {name: gzip.decompress(next(PAGES.rglob(f"{name}.html.gz")).read_bytes()) for name in TRUTH}
PHRASE_WORDS = 6
MANY = 10_000


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(len(words) - 3))


def f1(texts: dict[str, str]) -> float:
    """From the mean precision and the mean recall, so that each page counts the same."""
    pairs = [(shingles(texts.get(name, "")), shingles(truth)) for name, truth in TRUTH.items()]
    precision = mean((found & true).total() / found.total() for found, true in pairs if found)
    recall = mean((found & true).total() / true.total() for found, true in pairs if true)
    return 2 * precision * recall / (precision + recall)


def phrase_of(name: str) -> str:
    """Some words in a row from a random paragraph of the labelled text."""
    draw, paragraphs = random.Random(name), [line.split() for line in TRUTH[name].splitlines()]
    words = draw.choices(paragraphs, weights=[len(words) for words in paragraphs])[0]
    start = draw.randint(0, max(0, len(words) - PHRASE_WORDS))
    return " ".join(re.findall(r"\w+", " ".join(words[start : start + PHRASE_WORDS]))[:30])[:150]


def run(folder: Path, *args: str) -> str:
    return subprocess.check_output([TAGCUBE, *args, "-q"], cwd=folder, text=True)


def size_of(folder: Path, pattern: str) -> int:
    return sum(file.stat().st_size for file in (folder / "tagcube-data").glob(pattern) if file.is_file())


def quality(folder: Path) -> None:
    def answer(path: str, _: dict[str, str]) -> Reply | None:
        body = HTML.get(path.removeprefix("/"))
        return Reply(200, {"Content-Type": "text/html; charset=utf-8"}, [body]) if body else None

    def is_found_first(name: str, query: str) -> bool:
        rows = json.loads(run(folder, "search", "--mine", "--format", "json", query))
        return bool(rows and rows[0]["link"].endswith(name) and rows[0]["passage"])

    host = Mock(answer)
    (folder / "pipeline.toml").write_text("[pages]\ndelay = '5ms'\nhosts = ['127.0.0.1']\n")
    (folder / "links.txt").write_text("".join(f"{host.url}/{name}\n" for name in HTML))
    run(folder, "import", "links.txt")
    empty = size_of(folder, "store.db")
    run(folder, "check")
    stored, indexed = size_of(folder, "store.db") - empty, size_of(folder, "index/own/*/*")
    print(
        f"a page takes {stored // len(HTML):,} bytes in the store, and {indexed // len(HTML):,} in the index"
    )
    store = sqlite3.connect(folder / "tagcube-data/store.db")
    rows = store.execute("SELECT link, text, title FROM pages JOIN page_texts ON page = id").fetchall()
    score = f1({link.rsplit("/", 1)[1]: text for link, text, _ in rows})
    titled = sum(title != "" for _, _, title in rows)
    quoted, plain = (
        sum(is_found_first(name, form.format(phrase_of(name))) for name in HTML) for form in ('"{}"', "{}")
    )
    print(f"{len(HTML)} pages: F1 {score:.3f}, {titled} with a title")
    print(f"found first by a phrase of {PHRASE_WORDS} words: {quoted} with quotes, {plain} without")
    assert score >= 0.95
    assert min(titled, quoted, plain) >= 0.9 * len(HTML)


def many_pages(folder: Path) -> None:
    """Each page has random paragraphs of the labelled texts, and is put into the store directly."""
    draw, paragraphs = (
        random.Random(1),
        [line for text in TRUTH.values() for line in text.splitlines() if line],
    )
    (folder / "links.txt").write_text("".join(f"https://pages.example/{n}\n" for n in range(MANY)))
    run(folder, "import", "links.txt")
    with closing(sqlite3.connect(folder / "tagcube-data/store.db")) as store, store:
        columns = "account, link, state, reason, checked_at, failures, gone_days, read_at"
        store.execute(f"INSERT INTO pages ({columns}) SELECT account, link, 'ok', '', 1, 0, 0, 1 FROM posts")
        texts = (
            (n + 1, "\n".join(draw.choices(paragraphs, k=len(paragraphs) // len(TRUTH)))) for n in range(MANY)
        )
        store.executemany("INSERT INTO page_texts VALUES (?, ?)", texts)

    def seconds(*args: str) -> float:
        started = time.perf_counter()
        run(folder, *args)
        return time.perf_counter() - started

    indexing = seconds("index")
    search = median(seconds("search", "--mine", phrase_of(name)) for name in list(TRUTH)[:9])
    print(f"{MANY:,} pages: indexed in {indexing:.1f} s, and searched in {search:.2f} s")
    assert search < indexing / 5


def speed(folder: Path) -> None:
    """The least CPU time of three runs. Ours includes starting the program and reading the files."""
    for name, body in HTML.items():
        (folder / name).write_bytes(body)
    ours, theirs = [], []
    for _ in range(3):
        # Five passes take about as long as one of trafilatura, so other load disturbs both alike.
        ours.append(run_measured([str(EXTRACT), *list(HTML) * 5], str(folder))[0] / 5)
        started = time.process_time()
        texts = {name: trafilatura.extract(body, include_comments=False) or "" for name, body in HTML.items()}
        theirs.append(time.process_time() - started)
    each, ratio = 1000 / len(HTML), min(theirs) / min(ours)
    print(f"tagcube {min(ours) * each:.1f} ms a page, which is {ratio:.1f} times as fast as")
    print(f"trafilatura {trafilatura.__version__}: {min(theirs) * each:.1f} ms a page, F1 {f1(texts):.3f}")
    assert ratio >= 5


if __name__ == "__main__":
    for check in (quality, many_pages, speed):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
