"""Runs the SQL of docs/sql.md over a Parquet export, and compares its scores with tagcube's own."""

import argparse
import csv
import importlib
import itertools
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parent.parent / "docs/sql.md"
KINDS = ("user", "link", "tag")
TAGS = ("rust", "Rust", "two words", "two_words", "Été", "for:bob", "system:unfiled", *"abcdefghijklm")
SPELLINGS = ("http://a.example/~{}", "https://A.example/~{}?utm_source=x", "http://www.a.example/%7e{}/")

Query = Callable[[str], list[tuple[Any, ...]]]
Scores = dict[tuple[str, ...], float]


def write_corpus(path: Path) -> None:
    """Has what SQL could get wrong: namesakes, spellings, fragments, untagged and private posts."""
    rng = random.Random(2006)
    with path.open("w", encoding="utf-8", newline="") as out:
        table = csv.writer(out)
        table.writerow(["source", "user", "link", "tags", "private"])
        for source, user, _ in itertools.product(("one", "two"), range(12), range(15)):
            link = rng.choice(SPELLINGS) + rng.choice(("", "", "", "#a", "#b"))
            tags = ",".join(rng.sample(TAGS, rng.randrange(5)))
            table.writerow([source, f"u{user}", link.format(rng.randrange(70)), tags, rng.random() < 0.1])


def key(kind: str, name: str) -> str:
    """The key of one of this corpus's spellings."""
    if kind == "link":
        address, mark, fragment = name.partition("#")
        number = re.findall(r"(?:~|%7e)(\d+)", address)[0]
        return f"//a.example/~{number}{mark}{fragment}"
    return name.lower().replace(" ", "_")


def ask(tagcube: str, *arguments: str) -> Any:
    command = [tagcube, *arguments, "--all", "-n", "1000", "--format", "json", "--quiet"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def our_kernels(tagcube: str, *flags: str) -> Scores:
    scores: Scores = {}
    for space, of, to, weighting in itertools.product(KINDS, KINDS, KINDS, ("count", "tfidf")):
        if space not in (of, to):
            tfidf = ["--tfidf"] if weighting == "tfidf" else []
            for row in ask(tagcube, "similar", of, "--to", to, "--space", space, *tfidf, *flags):
                scores[weighting, space, of, key(of, row["of"]), to, key(to, row["name"])] = row["score"]
    return scores


def our_recommendations(tagcube: str) -> Scores:
    """By page, since which of two fragments with one score is shown is a matter of ties."""
    return {
        (ranker, row["user"], key("link", row["link"]).partition("#")[0]): row["score"]
        for ranker in ("utu", "uhu", "uth")
        for row in ask(tagcube, "recommend", "--ranker", ranker)
        if row["score"] > 0
    }


def statements(engine: str) -> Iterator[str]:
    page = PAGE.read_text(encoding="utf-8")
    for block in re.findall(rf"^```sql(?: {engine})?\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        yield from filter(None, map(str.strip, block.split(";")))


def connect(engine: str) -> Query:
    # Imported by name, so that only the engine in use need be installed.
    if engine == "duckdb":
        database = importlib.import_module("duckdb").connect()
        return lambda sql: list(database.execute(sql).fetchall())
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = importlib.import_module("pyspark.sql").SparkSession.builder.master("local[2]")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    session = builder.config(map=settings).getOrCreate()
    return lambda sql: [tuple(row) for row in session.sql(sql).collect()]


def agrees(engine: str, expected: dict[str, Scores]) -> bool:
    query = connect(engine)
    for statement in statements(engine):
        if not query(statement) and statement.startswith("SELECT"):
            print(f"{engine}: no rows from\n{statement}")
            return False
    wrong = 0
    for sql, ours in expected.items():
        theirs = {row[:-1]: float(row[-1]) for row in query(sql)}
        differing = [
            pair
            for pair in ours.keys() | theirs.keys()
            if not math.isclose(ours.get(pair, 0), theirs.get(pair, 0), rel_tol=1e-5, abs_tol=1e-8)
        ]
        print(f"{engine}: {len(differing)} of {len(ours)} scores differ {differing[:3]} in {sql}")
        wrong += len(differing) + (not ours)
    return wrong == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tagcube", type=Path)
    parser.add_argument("--spark", action="store_true", help="also on Spark, in local mode")
    arguments = parser.parse_args()
    tagcube = str(arguments.tagcube.resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # In a folder without this, tagcube would use the data of `tagcube start`.
        Path("tagcube-data").mkdir()
        write_corpus(Path("corpus.csv"))
        for command in ("import corpus.csv", "export --to parquet -o posts.parquet"):
            subprocess.run([tagcube, "--quiet", *command.split()], check=True, stdout=subprocess.DEVNULL)
        pair = "weighting, space, of_kind, of_name, to_kind, to_name"
        page = "split_part(link, '#', 1)"
        expected = {
            f"SELECT {pair}, score FROM kernels": our_kernels(tagcube),
            f"SELECT {pair}, raw FROM kernels": our_kernels(tagcube, "--raw"),
            f"SELECT ranker, person, {page}, score FROM recommendations": our_recommendations(tagcube),
        }
        results = [agrees(engine, expected) for engine in ("duckdb", "spark")[: 1 + arguments.spark]]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
