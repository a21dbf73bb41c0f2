"""Prints a table of docs/results.md that `evaluate` measures on research data.

usage: research.py TAGCUBE DATA_DIR links|signals|new-links|tags|thesis|check

`check` holds the untuned default rankers to floors just under the published figures. Nothing may be tuned on
these test parts.
"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ALS = Path(__file__).resolve().parent.parent / "examples" / "als.py"
LEVEL = 0.05
BASELINES = ["popular", "uthu", "uth", "hyper", "itemknn", "rp3beta", "ease"]
TAG_BASELINES = ["popular", "user", "link", "folkrank", "bll"]
THESIS = ["popular", "utu", "uhu", "uthu", "uth", "uth:norm=true", "uth:tfidf=true", "hyper", "hyper:by=tags"]
# Against the best of the untuned baselines.
LEAST_LEAD, LEAST_LEAD_BY_DATE = 1.02, 1.1

Row = dict[str, Any]
Evaluate = Callable[..., list[Row]]


@dataclass(frozen=True)
class Trial:
    name: str
    store: str
    # None for the default split by date.
    test: str | None
    flags: str = "-k 20"
    floor: float = 0


def per_user(name: str, file: str, floor: float) -> Trial:
    return Trial(
        f"{name}, per user", f"splits/{file}-train.csv.gz", f"splits/{file}-test.csv.gz", floor=floor
    )


LINKS = [
    Trial("BibSonomy, by date", "bibsonomy", None, floor=0.046),
    Trial("Last.fm, by date", "lastfm-2k", None, floor=0.121),
    per_user("BibSonomy", "bibsonomy", 0.114),
    per_user("Last.fm", "lastfm", 0.121),
    per_user("CiteULike", "citeulike", 0.291),
]
TAGS = Trial(
    "The published split",
    "bibsonomy/bib_sample_train.txt",
    "bibsonomy/bib_sample_test.txt",
    "--task tags",
    0.412,
)


@contextmanager
def imported(trial: Trial) -> Iterator[tuple[Evaluate, str]]:
    """`evaluate` on the trial's data, given rankers and further flags, and the folder that it runs in."""
    reading = ["--tag-separator=,"] * trial.store.startswith("readers")
    with tempfile.TemporaryDirectory() as folder:

        def evaluate(rankers: list[str], flags: str = "") -> list[Row]:
            command = [binary, "evaluate", "-q", "--format=json", *f"{trial.flags} {flags}".split(), *reading]
            command += [f"--ranker={ranker}" for ranker in rankers] + (
                [f"--test={data / trial.test}"] if trial.test else []
            )
            return list(json.loads(subprocess.check_output(command, cwd=folder)))

        # In a folder without this, tagcube would use the data of `tagcube start`.
        Path(folder, "tagcube-data").mkdir()
        subprocess.check_output([binary, "import", "-q", data / trial.store, *reading], cwd=folder)
        yield evaluate, folder


def table(rows: list[list[str]]) -> None:
    for cells in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(cells)} |")


def short(figure: float, digits: int = 4) -> str:
    return f"{figure:.{digits}f}".removeprefix("0")


def column(name: str, rows: list[Row], field: str = "ndcg") -> dict[str, str]:
    """`blend` is the first row. A ranker that it is not shown to beat gets a dagger."""
    blend, *others = rows
    best = max(others, key=lambda row: row[field])
    cells = {"": name, "Users": f"{blend['users']:,}"}
    for row in others:
        is_beaten = row["p_holm"] < LEVEL and row["ndcg"] < blend["ndcg"]
        cells[f"`{row['ranker'].split(':')[0]}`"] = short(row[field]) + ("" if is_beaten else " †")
    cells["`blend`"], cells["Times the best other"] = short(blend[field]), f"{blend[field] / best[field]:.2f}"
    cells["`p_holm` against it"] = "under .001" if best["p_holm"] < 0.001 else short(best["p_holm"], 3)
    return cells


def by_columns(columns: list[dict[str, str]]) -> None:
    table([[label, *(cells.get(label, "") for cells in columns)] for label in max(columns, key=len)])


def tuned(trial: Trial, with_als: bool = False) -> list[Row]:
    with imported(trial) as (evaluate, folder):
        chosen = [
            row["ranker"] for row in evaluate([], "--tune --save-split parts") if row["ranker"] != "blend"
        ]
        print(trial.name, *chosen, file=sys.stderr, flush=True)
        if with_als:
            subprocess.run(
                [sys.executable, ALS, "parts", "als.csv"], cwd=folder, stdout=sys.stderr, check=True
            )
        return evaluate(["blend", *chosen], "--run als=als.csv" * with_als)


def links() -> None:
    by_columns([column(trial.name, tuned(trial, with_als=True)) for trial in LINKS])


def read(file: Path) -> list[Row]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def signals() -> None:
    """`blend` with less to go on than a split has, or with more."""
    titles = {row["link"]: row["title"] for row in read(data / "citeulike-a-titles.csv.gz")}

    def measured(trial: Trial, with_titles: bool = False) -> str:
        posts = dict.fromkeys((row["user"], row["link"]) for row in read(data / trial.store))
        rows = [(user, link, titles[link] if with_titles else "") for user, link in posts]
        with tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("user", "link", "title"), *rows])
            file.flush()
            return against_peers(replace(trial, store=file.name))

    def against_peers(trial: Trial) -> str:
        with imported(trial) as (evaluate, _):
            blend, *peers = (row["ndcg"] for row in evaluate(["blend", "rp3beta", "ease"]))
        return f"{short(blend)} ({blend / max(peers):.2f})"

    *tagged, citeulike = LINKS[2:]
    table(
        [
            ["`blend` is given", *(trial.name for trial in LINKS[2:])],
            ["Who saved what", *map(measured, LINKS[2:])],
            ["That, with tags and times", *map(against_peers, tagged), ""],
            ["That, with titles", "", "", measured(citeulike, with_titles=True)],
        ]
    )


def new_links() -> None:
    def trial(name: str) -> Trial:
        flags = "-k 20 --task new-links" + " --keep-tags" * (name == "lobsters")
        return Trial(f"`{name}`", f"readers/{name}-history.csv.gz", f"readers/{name}-new.csv.gz", flags)

    by_columns([column(one.name, tuned(one)) for one in map(trial, ["exports", "curius", "lobsters"])])


def tags() -> None:
    by_date = Trial("By date", "bibsonomy", None, "--task tags --split 2010-12-17")
    by_columns([column(trial.name, tuned(trial), "f1") for trial in [by_date, TAGS]])


def thesis() -> None:
    columns = []
    for trial in LINKS[:2]:
        with imported(Trial(trial.name, trial.store, None, "-k 10,100 --active 3mo")) as (evaluate, _):
            for core in (6, 4):
                rows = evaluate(THESIS, f"--core {core}")
                cells = {"": f"{trial.name.split(',')[0]}, core {core}", "Users": str(rows[0]["users"])}
                for ranker in THESIS:
                    own = [row for row in rows if row["ranker"] == ranker]
                    stars = [
                        row["p"] is not None and row["p_holm"] < LEVEL and row["ndcg"] > base["ndcg"]
                        for row, base in zip(own, rows, strict=False)
                    ]
                    cells[f"`{ranker}`"] = ", ".join(
                        short(row["f1"], 3) + "\\*" * star for row, star in zip(own, stars, strict=True)
                    )
                columns.append(cells)
    by_columns(columns)


def check() -> None:
    failed = []
    for trial in [*LINKS, TAGS]:
        baselines, field = (TAG_BASELINES, "f1") if trial is TAGS else (BASELINES, "ndcg")
        with imported(trial) as (evaluate, _):
            figure, *others = (row[field] for row in evaluate(["blend", *baselines]))
        print(f"{trial.name}: {figure:.4f}, {figure / max(others):.2f} times the best baseline", flush=True)
        if figure < trial.floor or figure / max(others) < (LEAST_LEAD if trial.test else LEAST_LEAD_BY_DATE):
            failed.append(f"{trial.name}: blend fell under its floor of {trial.floor}, or lost its lead")
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    binary, data = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
    tables = {"links": links, "signals": signals, "new-links": new_links, "tags": tags, "thesis": thesis}
    (tables | {"check": check})[sys.argv[3]]()
