"""The reader's task: of today's links, each saved by one stranger, which are for me?

usage: readers.py TAGCUBE DATA_DIR [--cuts] [--check]

A set is two tables of real posts: each person's history, and the links that they saved next. The next links
are pooled, shuffled, dated an hour ago and dealt to made-up strangers. A person's list should hold their own.

--cuts   asks for the end of each history instead. Settings are chosen on these, and never on the next links
--check  leaves out the peer, and fails under the floors
"""

import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from scipy.stats import ttest_rel
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

K = 20
LONG_LIST = 200
LEAST_HISTORY = 10
HOUR, DAY = 3_600, 86_400

MODEL = '[text]\nmodel = "minilm"\n'
CASES = [("by words", False, ""), ("first day", True, ""), ("with the model", False, MODEL)]

SETS = ["exports", "curius", "lobsters"]
# Just under the published figures, in the order of CASES.
FLOORS = {
    "exports": [(0.805, 0.535), (0.75, 0.46), (0.78, 0.545)],
    "curius": [(0.31, 0.195), (0.295, 0.18), (0.335, 0.22)],
    "lobsters": [(0.353, 0.105), (0.348, 0.10), (0.355, 0.105)],
}

Lists = dict[str, list[str]]
# Each reader's nDCG@20 over all links, and over those from sites that they have never saved from.
Scores = tuple[list[float], list[float]]


def hosts(links: pd.Series) -> pd.Series:
    return links.str.lower().str.extract(r"^https?://(?:www\.)?([^/?#]*)")[0].fillna("")


def readers(history: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    sizes = history.groupby("user").size()
    return sorted(set(sizes[sizes >= LEAST_HISTORY].index) & set(new.user))


def ndcg(lists: Lists, wanted: dict[str, set[str]]) -> list[float]:
    gains = 1 / np.log2(np.arange(2, K + 2))
    return [
        sum(gain for gain, link in zip(gains, lists.get(user, []), strict=False) if link in links)
        / gains[: len(links)].sum()
        for user, links in wanted.items()
        if links
    ]


def scores(history: pd.DataFrame, new: pd.DataFrame, short: Lists, long: Lists) -> Scores:
    users = readers(history, new)
    wanted = {user: set(new.link[new.user == user]) for user in users}
    host_of = dict(zip(new.link, hosts(new.link), strict=True))
    known = hosts(history.link).groupby(history.user).agg(set)

    def unfamiliar(user: str, links: list[str] | set[str]) -> list[str]:
        return [link for link in links if link in host_of and host_of[link] not in known[user]]

    return ndcg(short, wanted), ndcg(
        {user: unfamiliar(user, long.get(user, [])) for user in users},
        {user: set(unfamiliar(user, wanted[user])) for user in users},
    )


def store_rows(history: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    now = int(time.time())
    pool = new.sample(frac=1, random_state=0)
    pool = pool.assign(user=[f"stranger{n // 10}" for n in range(len(pool))], time=now - HOUR)
    return pd.concat([history.assign(time=history.time + now - 3 * DAY - history.time.max()), pool])


def tagcube(
    binary: str, history: pd.DataFrame, new: pd.DataFrame, alone: bool = False, config: str = ""
) -> Scores:
    """`alone` is a first day: the store holds only the new links, and each history comes as a file."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*args: str) -> str:
            return subprocess.run(
                [binary, *args], cwd=folder, capture_output=True, text=True, check=True
            ).stdout

        def ask(n: int, *who: str) -> pd.DataFrame:
            return pd.read_csv(
                io.StringIO(run("recommend", *who, "--since", "1d", "-n", str(n), "--format", "csv")),
                dtype=str,
            )

        def visit(user: str, n: int) -> list[str]:
            posts[posts.user == user].to_csv(f"{folder}/mine.csv", index=False)
            return list(ask(n, "--like", "mine.csv").link)

        def lists(n: int) -> Lists:
            if alone:
                return {user: visit(user, n) for user in readers(history, new)}
            return dict(ask(n, "--all").groupby("user").link.agg(list))

        posts = store_rows(history, new)
        Path(folder, "pipeline.toml").write_text(config)
        (posts.tail(len(new)) if alone else posts).to_csv(f"{folder}/posts.csv", index=False)
        run("import", "posts.csv", "--tag-separator", ",")
        run("index")
        return scores(history, new, lists(K), lists(LONG_LIST))


def varied(links: list[str], n: int) -> list[str]:
    """The first n in order, with at most three of a site in any ten places."""
    host_of, left = dict(zip(links, hosts(pd.Series(links)), strict=True)), list(links)
    chosen: list[str] = []
    while left and len(chosen) < n:
        last = [host_of[link] for link in chosen[-9:]]
        chosen.append(left.pop(next((i for i, link in enumerate(left) if last.count(host_of[link]) < 3), 0)))
    return chosen


def svm(history: pd.DataFrame, new: pd.DataFrame, alone: bool = False) -> Scores:
    """The peer, after arxiv-sanity: a linear SVM on TF-IDF that tells a person's posts from the others'."""

    def vectors(mine: pd.DataFrame) -> csr_matrix:
        both = pd.concat([mine, new])
        return TfidfVectorizer(sublinear_tf=True, min_df=2, ngram_range=(1, 2)).fit_transform(
            both.title + " " + both.link + " " + both.tags
        )

    everyone, lists = vectors(history), {}
    for user in readers(history, new):
        rows = vectors(history[history.user == user]) if alone else everyone
        known = rows.shape[0] - len(new)
        examples, is_mine = (
            (rows, np.arange(rows.shape[0]) < known) if alone else (rows[:known], history.user == user)
        )
        model = LinearSVC(C=0.1, class_weight="balanced").fit(examples, is_mine)
        lists[user] = varied(
            list(new.link.values[np.argsort(-model.decision_function(rows[known:]))[: 5 * LONG_LIST]]),
            LONG_LIST,
        )
    return scores(history, new, lists, lists)


def load(folder: Path, name: str, part: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}-{part}.csv.gz", keep_default_na=False)


def cuts(name: str, posts: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Histories and next links from the histories alone, cut as that set's own next links were."""
    later = posts.sort_values("time", kind="stable").groupby("user").cumcount(ascending=False).sort_index()
    size = posts.groupby("user").user.transform("size")
    for step in range(3 if name == "exports" else 2):
        if name == "lobsters":
            end = posts.time.max() - step * 91 * DAY
            is_old, is_new = posts.time <= end - 91 * DAY, posts.time <= end
        else:
            held, least = (100, 50) if name == "exports" else (5, LEAST_HISTORY)
            is_long = size >= (step + 1) * held + least
            is_old, is_new = (later >= (step + 1) * held) | ~is_long, later >= step * held
        history, new = posts[is_old], posts[is_new & ~is_old]
        new = new[~new.link.isin(history.link) & ~new.link.duplicated(keep=False)]
        yield history, new.assign(tags="") if name == "exports" else new


def means(trials: list[Scores]) -> list[float]:
    return [float(np.mean([np.mean(trial[part]) for trial in trials])) for part in (0, 1)]


def main(binary: str, data: Path, flags: list[str]) -> list[str]:
    print("nDCG@20 over all links / over new sites")
    failed = []
    for name in SETS:
        posts = load(data, name, "history")
        trials = list(cuts(name, posts)) if "--cuts" in flags else [(posts, load(data, name, "new"))]
        print(f"{name}, {len(readers(*trials[0]))} readers")
        peer = [] if "--check" in flags else [svm(*trial) for trial in trials]
        if peer:
            print("  {:22} {:.3f} / {:.3f}".format("SVM", *means(peer)))
        for (label, alone, config), floors in zip(CASES, FLOORS[name], strict=True):
            ours = [tagcube(binary, *trial, alone, config) for trial in trials]
            figures, line = means(ours), f"  {label:22} {{:.3f}} / {{:.3f}}"
            # Several cuts of one history are not independent.
            if len(peer) == 1:
                line += ", p against the SVM {:.2g} / {:.2g}".format(
                    *(ttest_rel(a, b).pvalue for a, b in zip(ours[0], peer[0], strict=True))
                )
            print(line.format(*figures), flush=True)
            if "--check" in flags and any(np.less(figures, floors)):
                failed.append(f"{name}, {label}: under the floors of {floors}")
    return failed


if __name__ == "__main__":
    sys.exit("\n".join(main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]), sys.argv[3:])) or None)
