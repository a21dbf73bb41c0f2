"""Times whole tagcube commands on the made-up corpus, and prints Markdown tables. Linux only.

usage: speed.py TAGCUBE WORK_DIR [peers] [updates] [scale] [people] [rankers]

peers    six jobs beside what a Python user would write (the default)
updates  a query and `index` after small changes to the store
scale    import, index and a query at ten times the corpus
people   ten times the people, with three posts each
rankers  one answer from every ranker, with its peak memory
"""

import contextlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
REPEATS = 3
USERS = [f"user{number}" for number in range(7, 28)]
RANKERS = """
    blend random popular utu uhu uthu uth expand itemknn rp3beta ease
    hyper hyper:alpha=0.5,tests=auto hyper:steps=3 hyper:evolve=swap hyper:evolve=cut hyper-eigen
    hyper:by=tags hyper:by=tags,steps=3 hyper:by=tags,evolve=swap hyper:by=tags,evolve=cut hyper-eigen:by=tags
""".split()


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    # Resident, so pages of the mapped index count too.
    megabytes: float
    # What the system cannot take back, sampled a hundred times a second.
    heap_megabytes: float


def watch_heap(pid: int, samples: list[int]) -> None:
    """Samples in KiB until the process has gone."""
    with contextlib.suppress(OSError):
        while found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            samples.append(int(found[1]))
            time.sleep(0.01)


@dataclass(frozen=True)
class Bench:
    tagcube: str
    work: Path
    scale: int

    @property
    def data(self) -> Path:
        return self.work / f"data{self.scale}"

    def corpus(self) -> Path:
        folder = self.work / f"corpus{self.scale}"
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            subprocess.run([sys.executable, HERE / "corpus.py", draft, str(self.scale)], check=True)
            draft.rename(folder)
        return folder

    def run(self, *words: str) -> Cost:
        """From the start of the process to its last byte of output."""
        start = time.perf_counter()
        command = [self.tagcube, "--quiet", "--data", str(self.data), *words]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.work)
        heap = [0]
        threading.Thread(target=watch_heap, args=(child.pid, heap)).start()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, max(heap) / 1024)

    def median(self, command: str) -> Cost:
        return statistics.median_low(self.run(*command.split()) for _ in range(REPEATS))

    def fill(self) -> tuple[Cost, Cost]:
        corpus = self.corpus()
        shutil.rmtree(self.data, ignore_errors=True)
        os.sync()
        # The peer comes second and finds the files cached, so tagcube must too.
        for file in corpus.iterdir():
            file.read_bytes()
        return self.run("import", str(corpus)), self.run("index")

    def query(self) -> Cost:
        return statistics.median_low(self.run("recommend", user) for user in USERS)


def peer(*words: str | Path) -> dict[str, float]:
    # These settings hold an old BLAS back, and would only slow the peers.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    output = subprocess.check_output([sys.executable, HERE / "peers.py", *words], env=environment)
    seconds: dict[str, float] = json.loads(output)
    return seconds


def table(header: str, rows: list[list[str]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def beside_peers(bench: Bench, imported: Cost, indexed: Cost) -> None:
    db = bench.work / "peer.db"
    db.unlink(missing_ok=True)
    theirs = peer("import", bench.corpus(), db) | peer("query", db)
    related = [peer("neighbours", db) for _ in range(REPEATS)]
    product, whole = (statistics.median(run[part] for run in related) for part in ("product", "whole"))
    similar, uth = "similar tag --all -n 20 --format csv", "recommend --all --ranker uth -n 20 --format csv"
    blend = "recommend --all -n 20 --format csv"
    related_tags = bench.median(similar)
    jobs = [
        ("import", imported, "lxml + sqlite3", theirs["import"]),
        (similar, related_tags, "the product alone, in implicit or sparse_dot_topn", product),
        (similar, related_tags, "that, from a saved matrix to CSV", whole),
        (uth, bench.median(uth), "sparse_dot_topn", theirs["uth_all"]),
        (blend, bench.run(*blend.split()), "its uth", theirs["uth_all"]),
        ("recommend USER", bench.query(), "SQLite into scipy", theirs["cold"]),
        ("index", indexed, "the peer's import", theirs["import"]),
    ]
    rows = [
        [f"`{job}`", f"{ours.seconds:.3g} s", name, f"{seconds:.3g} s", f"{seconds / ours.seconds:.3g}"]
        for job, ours, name, seconds in jobs
    ]
    table("Job | tagcube | Peer | Its time | Times faster", rows)


def after_changes(bench: Bench, imported: Cost) -> None:
    def add(user: str, posts: int, *flags: str) -> None:
        file = bench.work / "more.csv"
        rows = [f"{user},http://new.example/{n},Notes on subject {n},tag{n % 50}" for n in range(posts)]
        file.write_text("\n".join(["user,link,title,tags", *rows]))
        bench.run("import", str(file), *flags)

    usual = bench.query()
    add("me", 4, "--private")
    rows = [("a query, after 4 private posts", bench.run("recommend", USERS[0]), usual)]
    add("first", 1000, "--public")
    rows.append(("`index`, after 1,000 public ones", bench.run("index"), imported))
    add("second", 1000, "--public")
    rows.append(("a query, after 1,000 more", bench.run("recommend", USERS[0]), usual))
    bench.run("index")
    add("second", 1, "--private")
    rows.append(("a query, after one of those is made private", bench.run("recommend", USERS[0]), usual))
    bench.run("index")
    search = ("search", "tag49")
    usual = statistics.median_low(bench.run(*search) for _ in USERS)
    searches = []
    for posts in range(2, 2 + REPEATS):
        add("second", posts, "--private")
        searches.append(bench.run(*search))
        bench.run("index")
    rows.append(("a search, after another is made private", statistics.median_low(searches), usual))
    cells = [[job, f"{cost.seconds:.3g} s", f"{cost.seconds / base.seconds:.2g}"] for job, cost, base in rows]
    table("Job | Time | Times the usual query or search, or the first import", cells)


def among_people(bench: Bench) -> None:
    jobs, columns = ["index", "recommend --all --format csv", "recommend USER"], []
    for people in (10_000, 100_000):
        crowd, file = Bench(bench.tagcube, bench.work, people), bench.work / f"listings{people}.csv"
        subprocess.run([sys.executable, HERE / "listings.py", file, str(people)], check=True)
        shutil.rmtree(crowd.data, ignore_errors=True)
        crowd.run("import", str(file))
        columns.append([*(crowd.run(*job.split()) for job in jobs[:2]), crowd.query()])
    rows = [
        [f"`{job}`", f"{few.seconds:.3g} s", f"{many.seconds:.3g} s", f"{many.seconds / few.seconds:.1f}"]
        for job, few, many in zip(jobs, *columns, strict=True)
    ]
    table("Job | 10,000 people | 100,000 | Times as long", rows)


def at_scale(small: Bench, imported: Cost, indexed: Cost) -> None:
    large = Bench(small.tagcube, small.work, 10)
    pairs = zip([imported, indexed, small.query()], [*large.fill(), large.query()], strict=True)
    rows = [
        [job, f"{one.seconds:.3g} s", f"{ten.seconds:.3g} s", f"{ten.seconds / one.seconds:.1f}"]
        + [f"{size:,.0f} MiB" for size in (ten.megabytes, ten.heap_megabytes)]
        for job, (one, ten) in zip(["`import`", "`index`", "`recommend USER`"], pairs, strict=True)
    ]
    table("Job | Time | At 10 times | Ratio | Resident at 10 times | Of that, heap", rows)
    for name in ["store.db", "index/public.cube"]:
        print(f"\n{name} at 10 times: {(large.data / name).stat().st_size / 2**20:,.0f} MiB")


def every_ranker(bench: Bench) -> None:
    costs = {ranker: bench.run("recommend", USERS[0], "--ranker", ranker) for ranker in RANKERS}
    rows = [
        [f"`{name}`", f"{cost.seconds:.2g} s", f"{cost.megabytes:,.0f} MiB"] for name, cost in costs.items()
    ]
    table("Ranker | Time | Memory", rows)


def main() -> None:
    work = Path(sys.argv[2]).resolve()
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(str(Path(sys.argv[1]).resolve()), work, 1)
    parts = sys.argv[3:] or ["peers"]
    imported, indexed = bench.fill()
    if "peers" in parts:
        beside_peers(bench, imported, indexed)
    if "scale" in parts:
        at_scale(bench, imported, indexed)
    if "people" in parts:
        among_people(bench)
    if "rankers" in parts:
        every_ranker(bench)
    # Last, since it changes the store.
    if "updates" in parts:
        after_changes(bench, imported)


if __name__ == "__main__":
    main()
