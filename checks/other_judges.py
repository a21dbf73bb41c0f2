"""Runs the ALS example on the demo, and has trec_eval and scipy judge its run beside `evaluate`.

usage: other_judges.py TAGCUBE
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytrec_eval
from scipy.stats import ttest_rel

K = 10
MEASURES = {
    "ndcg": "ndcg_cut_10",
    "mrr": "recip_rank",
    "map": "map_cut_10",
    "hit_rate": "success_10",
    "recall": "recall_10",
}
EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "als.py"


def by_user(table: pd.DataFrame, column: str) -> dict[str, Any]:
    return {user: rows.set_index("link")[column].to_dict() for user, rows in table.groupby("user")}


def main(binary: str, folder: Path) -> None:
    def tagcube(command: str) -> str:
        return subprocess.check_output([binary, "--quiet", *command.split()], cwd=folder, text=True)

    for command in ["init --demo", "run", "evaluate --tune --ranker popular --save-split parts"]:
        tagcube(command)
    subprocess.run([sys.executable, EXAMPLE, "parts", "als.csv"], cwd=folder, check=True)
    flags = f"--ranker popular --ranker uth --run als=als.csv -k {K}"
    assert "\nals " in tagcube(f"evaluate {flags}")
    _, uth, als = json.loads(tagcube(f"evaluate {flags} --per-user users.csv --format json"))
    ours = pd.read_csv(folder / "users.csv").set_index(["ranker", "user"]).sort_index()

    targets = by_user(pd.read_csv(folder / "parts" / "targets.csv").assign(gain=1), "gain")
    run = by_user(pd.read_csv(folder / "als.csv").groupby("user").head(K), "score")
    judge = pytrec_eval.RelevanceEvaluator(targets, set(MEASURES.values()))
    theirs = pd.DataFrame(judge.evaluate(run)).T.sort_index()
    assert list(theirs.index) == list(ours.loc["als"].index) and als["ndcg"] > 0.1
    for field, measure in MEASURES.items():
        np.testing.assert_allclose(ours.loc["als"][field], theirs[measure], atol=1e-6)
        np.testing.assert_allclose(als[field], theirs[measure].mean(), atol=1e-6)
        print(f"ok: {field} is {als[field]:.6f}, and {measure} {theirs[measure].mean():.6f}")
    for row, ndcg in [(als, theirs[MEASURES["ndcg"]]), (uth, ours.loc["uth"].ndcg)]:
        p = ttest_rel(ndcg, ours.loc["popular"].ndcg).pvalue
        np.testing.assert_allclose(row["p"], p, rtol=1e-4)
        print(f"ok: p of {row['ranker']} is {row['p']:.6g}, and scipy's {p:.6g}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch))
