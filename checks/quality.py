"""Holds the default rankers to their measured quality on real data, and prints the tables of docs/results.md.

usage: quality.py TAGCUBE DATA_DIR

The floors sit just under the published figures. Nothing may be tuned on these test parts.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

LINK_BASELINES = ["popular", "uthu", "uth", "hyper", "itemknn", "rp3beta", "ease"]
TAG_BASELINES = ["popular", "user", "link", "folkrank", "bll"]
# On every trial, against the best of the baselines.
LEAST_LEAD = 1.02
LEAST_LEAD_BY_DATE = 1.1


@dataclass(frozen=True)
class Trial:
    name: str
    store: str
    # None for the default split by date.
    test: str | None
    floor: float
    is_tags: bool = False


TRIALS = [
    Trial("BibSonomy, per user", "splits/bibsonomy-train.csv.gz", "splits/bibsonomy-test.csv.gz", 0.114),
    Trial("Last.fm, per user", "splits/lastfm-train.csv.gz", "splits/lastfm-test.csv.gz", 0.121),
    Trial("CiteULike, per user", "splits/citeulike-train.csv.gz", "splits/citeulike-test.csv.gz", 0.291),
    Trial("BibSonomy, by date", "bibsonomy", None, 0.046),
    Trial("Last.fm, by date", "lastfm-2k", None, 0.121),
    Trial("BibSonomy, tags", "bibsonomy/bib_sample_train.txt", "bibsonomy/bib_sample_test.txt", 0.412, True),
]


def problems(tagcube: str, data: Path, trial: Trial) -> list[str]:
    baselines, figure = (TAG_BASELINES, "f1") if trial.is_tags else (LINK_BASELINES, "ndcg")
    flags = ["--task", "tags"] if trial.is_tags else ["-k", "20"]
    flags += ["--test", str(data / trial.test)] if trial.test else []
    flags += [f"--ranker={ranker}" for ranker in [*baselines, "blend"]]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.check_output([tagcube, "import", "--quiet", data / trial.store], cwd=folder)
        output = subprocess.check_output([tagcube, "evaluate", "-q", "--format=json", *flags], cwd=folder)
    *others, blend = json.loads(output)
    lead = blend[figure] / max(row[figure] for row in others)
    cells = [trial.name, f"{blend['users']:,}", *(f"{row[figure]:.4f}" for row in others)]
    cells.append(f"**{blend[figure]:.4f}** ({blend[f'{figure}_low']:.3f} to {blend[f'{figure}_high']:.3f})")
    print(f"| {' | '.join(cells)} | {lead:.2f} |", flush=True)

    found = []
    if blend[figure] < trial.floor:
        found.append(f"{trial.name}: blend fell under its floor of {trial.floor}")
    if lead < (LEAST_LEAD if trial.test else LEAST_LEAD_BY_DATE):
        found.append(f"{trial.name}: blend leads the best baseline by only {lead:.3f}")
    return found


if __name__ == "__main__":
    binary, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    failed = [problem for trial in TRIALS for problem in problems(str(binary), folder, trial)]
    sys.exit("\n".join(failed) or None)
