"""Trains implicit's ALS on a saved split, with the settings that do best on its validation part.

tagcube evaluate --tune --ranker popular --save-split parts
python als.py parts als.csv
tagcube evaluate --run als=als.csv
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

DEPTH, TUNED_AT = 100, 20
# Factors, regularisation, and the confidence in a saved link.
GRID = list(itertools.product([64, 384], [10.0, 50.0, 200.0], [5.0, 50.0]))


def read(file: Path) -> pd.DataFrame:
    # As text, or the user `007` would become 7, and `NA` nobody.
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def scores(split: Path, setting: tuple[int, float, float], depth: int) -> pd.DataFrame:
    """The columns user, link and score, with each user's best links first."""
    posts = read(split / "train.csv").drop_duplicates(["user", "link"])
    (rows, users), (columns, links) = pd.factorize(posts.user), pd.factorize(posts.link)
    saved = csr_matrix((np.ones(len(posts), np.float32), (rows, columns)))
    model = AlternatingLeastSquares(*setting, random_state=0)
    model.fit(saved, show_progress=False)
    depth = min(depth, len(links))
    best, score = model.recommend(np.arange(len(users)), saved, N=depth)
    return pd.DataFrame({"user": users.repeat(depth), "link": links[best.ravel()], "score": score.ravel()})


def ndcg(split: Path, run: pd.DataFrame) -> float:
    gains, targets = 1 / np.log2(np.arange(TUNED_AT) + 2), read(split / "targets.csv")
    found = run.assign(gain=gains[run.groupby("user").cumcount()]).merge(targets).groupby("user").gain.sum()
    ideal = targets.groupby("user").size().map(lambda count: gains[:count].sum())
    return float((found / ideal).fillna(0).mean())


if __name__ == "__main__":
    parts, output = map(Path, sys.argv[1:])
    validation = parts / "validation"
    # implicit has threads of its own.
    with threadpool_limits(1, "blas"):
        chosen = max(GRID, key=lambda setting: ndcg(validation, scores(validation, setting, TUNED_AT)))
        scores(parts, chosen, DEPTH).to_csv(output, index=False)
    print("factors={}, regularization={:g}, alpha={:g}".format(*chosen))
