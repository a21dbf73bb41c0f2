"""The morning's task: of the stories that a real site carried, which did this reader go on to save?

usage: stream.py TAGCUBE DATA_DIR [--check] [--vectors FILE]

A case is one reader and one week. The store gets that week's Hacker News stories with their points, dated an
hour ago, and the reader's earlier posts as their private export. `today` should hold the stories that they
then saved.

--check         runs only tagcube by words, and fails under the floors
--vectors FILE  keeps the titles' vectors in this file. Encoding them takes most of a first run's time
"""

import argparse
import io
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

K = 10
LEAST_HISTORY, MOST_HISTORY = 30, 1200
LEAST_STORIES = 400
HOUR, DAY, WEEK = 3_600, 86_400, 604_800
MODEL = '[text]\nmodel = "minilm"\n'
# So that no one reader decides a set's figure.
MOST_WEEKS = {"savers": 60, "lobsters": 2}
# Just under the published figures by words.
FLOORS = {"savers": 0.11, "lobsters": 0.24}
LEAST_OUTSIDE_TOP_TENTH = 0.3
FEW_POINTS = 3
MOST_WITH_FEW_POINTS = 1 / 3


@dataclass
class Case:
    reader: str
    week: int
    history: pd.DataFrame
    stories: pd.DataFrame
    saved: set[str]


def key(links: pd.Series) -> pd.Series:
    return links.str.lower().str.replace(
        r"^https?://(www\.)?|/?([?#](utm_|ref|source|fbclid).*)?$", "", regex=True
    )


def cases(stories: pd.DataFrame, posts: pd.DataFrame, most_weeks: int) -> list[Case]:
    """A story counts as saved if the reader saved it from a day before it was posted to 30 days after."""
    stories = stories.assign(key=key(stories.link), week=stories.time // WEEK).drop_duplicates(
        ["week", "key"]
    )
    posts = posts.assign(key=key(posts.link)).sort_values("time", kind="stable")
    posts = posts.drop_duplicates(["user", "key"])
    weeks, readers = dict(list(stories.groupby("week"))), dict(list(posts.groupby("user")))
    both = stories.merge(posts, on="key", suffixes=("", "_own"))
    saves = both[(both.time_own - both.time).between(-DAY, 30 * DAY)]
    found = []
    for _, saved in saves.groupby(["user_own", "week"]):
        reader, week = saved.user_own.iloc[0], int(saved.week.iloc[0])
        history = readers[reader][readers[reader].time < week * WEEK - DAY].tail(MOST_HISTORY)
        if len(history) >= LEAST_HISTORY and len(weeks[week]) >= LEAST_STORIES:
            unseen = weeks[week][~weeks[week].key.isin(history.key)]
            found.append(Case(reader, week, history, unseen, set(saved.link)))
    shuffled = pd.DataFrame({"reader": [case.reader for case in found]}).sample(frac=1, random_state=0)
    kept = shuffled.groupby("reader").head(most_weeks)
    return sorted((found[n] for n in kept.index), key=lambda case: (case.week, case.reader))


def unfiltered_cases(stories: pd.DataFrame, posts: pd.DataFrame) -> list[Case]:
    """Each reader beside the unfiltered stream at the end of their last year. Nothing counts as saved."""
    years = dict(list(stories.groupby(pd.to_datetime(stories.time, unit="s").dt.year)))
    found = []
    for reader, own in posts.sort_values("time", kind="stable").groupby("user"):
        last = int(own.time.max())
        year = min(years, key=lambda year: abs(int(str(year)) - time.gmtime(last).tm_year))
        found.append(Case(str(reader), last // WEEK + 1, own.tail(MOST_HISTORY), years[year], set()))
    return found


def ndcg(case: Case, links: list[str]) -> float:
    gains = 1 / np.log2(np.arange(2, K + 2))
    hits = [gain for gain, link in zip(gains, links, strict=False) if link in case.saved]
    return float(sum(hits) / gains[: len(case.saved)].sum())


def best(case: Case, scores: np.ndarray) -> list[str]:
    return list(case.stories.link.values[np.argsort(-scores, kind="stable")[:K]])


def front_page(case: Case) -> np.ndarray:
    """What a reader has without any tool."""
    return np.asarray(np.log(case.stories.points.to_numpy() + 1.0))


def svm(case: Case) -> np.ndarray:
    """After arxiv-sanity: a linear SVM on TF-IDF that tells the reader's posts from the stories."""
    both = pd.concat([case.history, case.stories])
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, ngram_range=(1, 2))
    rows, is_own = (
        vectorizer.fit_transform(both.title + " " + both.link),
        np.arange(len(both)) < len(case.history),
    )
    scores = LinearSVC(C=0.1, class_weight="balanced").fit(rows, is_own).decision_function(rows[~is_own])
    return np.asarray((scores - scores.mean()) / scores.std())


def tagcube(binary: str, case: Case, vectors: Path | None) -> list[str]:
    """The reader's first list. With a file of `vectors`, it uses the sentence model."""
    with tempfile.TemporaryDirectory() as name:
        folder, now = Path(name), int(time.time())

        def run(*args: str) -> str:
            return subprocess.run(
                [binary, *args], cwd=folder, capture_output=True, text=True, check=True
            ).stdout

        stories = case.stories.assign(time=now - HOUR)[
            ["user", "link", "title", "time", "points", "comments"]
        ]
        history = case.history.assign(time=case.history.time + now - case.week * WEEK)
        stories.to_csv(folder / "stories.csv", index=False)
        history[["link", "title", "tags", "time"]].to_csv(folder / "mine.csv", index=False)
        # In a folder without this, tagcube would use the data of `tagcube start`.
        (folder / "tagcube-data").mkdir()
        run("import", "stories.csv", "--source", "hackernews")
        run("import", "mine.csv", "--tag-separator", ",")
        run("index")
        if vectors:
            # `index` would delete the other cases' vectors as unused, so the model is turned on after it.
            (folder / "pipeline.toml").write_text(MODEL)
            (folder / "tagcube-data/vectors.db").symlink_to(vectors)
        return list(pd.read_csv(io.StringIO(run("today", "-n", str(K), "--format", "csv")), dtype=str).link)


def fetch_model(binary: str, folder: Path, vectors: Path) -> None:
    """Downloads the model, and creates the file of vectors if it is missing."""
    (folder / "pipeline.toml").write_text(MODEL)
    (folder / "one.csv").write_text("link,title\nhttps://a.example/,A title\n")
    for command in (["import", "one.csv", "--public"], ["index"]):
        subprocess.run([binary, *command], cwd=folder, capture_output=True, check=True)
    if not vectors.exists():
        shutil.copy(folder / "tagcube-data/vectors.db", vectors)


def picks(found: list[Case], lists: list[list[str]]) -> pd.DataFrame:
    """The listed stories, each with whether it is in the top tenth of its week by points."""
    weeks = (
        case.stories.assign(is_top=case.stories.points > case.stories.points.quantile(0.9)) for case in found
    )
    return pd.concat(week[week.link.isin(links)] for week, links in zip(weeks, lists, strict=True))


def report(label: str, found: list[Case], lists: list[list[str]]) -> tuple[float, float]:
    scores = [ndcg(case, links) for case, links in zip(found, lists, strict=True)]
    mean, error = float(np.mean(scores)), np.std(scores) / np.sqrt(len(scores))
    outside = float(1 - picks(found, lists).is_top.mean())
    print(f"  {label:22} {mean:.3f} ± {error:.3f}, {outside:.0%} from outside the top tenth", flush=True)
    return mean, outside


def main(binary: str, data: Path, is_check: bool, vectors: Path) -> list[str]:
    def table(path: str) -> pd.DataFrame:
        return pd.read_csv(data / f"{path}.csv.gz", keep_default_na=False)

    readers = {
        "savers": table("stream/savers"),
        "lobsters": pd.concat([table("readers/lobsters-history"), table("readers/lobsters-new")]),
    }
    modes = [("by words", None)] if is_check else [("by words", None), ("with the model", vectors)]
    failed = []
    print(f"nDCG@{K}, with its standard error")
    for name, posts in readers.items():
        found = cases(table("stream/stories"), posts, MOST_WEEKS[name])
        print(f"{name}: {len({case.reader for case in found})} readers, {len(found)} weeks")
        report("the front page", found, [best(case, front_page(case)) for case in found])
        if not is_check:
            report("SVM and points", found, [best(case, svm(case) + front_page(case)) for case in found])
        for label, file in modes:
            mean, outside = report(label, found, [tagcube(binary, case, file) for case in found])
            if mean < FLOORS[name] or outside < LEAST_OUTSIDE_TOP_TENTH:
                failed.append(f"{name}, {label}: under the floors")
    found = unfiltered_cases(
        table("stream/newest"),
        pd.concat([table("readers/exports-history"), readers["savers"]]).drop_duplicates(["user", "link"]),
    )
    print(f"the unfiltered stream: {len(found)} readers")
    for label, file in modes:
        few = (picks(found, [tagcube(binary, case, file) for case in found]).points <= FEW_POINTS).mean()
        print(f"  {label:22} {few:.0%} have {FEW_POINTS} points or fewer", flush=True)
        if few > MOST_WITH_FEW_POINTS:
            failed.append(f"the unfiltered stream, {label}: too many stories with few points")
    return failed if is_check else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--vectors", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = (args.vectors or Path(scratch, "vectors.db")).resolve()
        if not args.check:
            fetch_model(args.binary, Path(scratch), file)
        sys.exit("\n".join(main(args.binary, args.data, args.check, file)) or None)
