"""Times the sentence model beside onnxruntime with the full-precision network, on the same titles and cores.

usage: sentence_speed.py ENCODE [TITLES_CSV]

ENCODE is built by `cargo build --release --example encode`. The titles are made
up, unless a CSV file with a `title` column is given, which may be gzipped. Fails under a ratio of 1.5.
"""

import csv
import gzip
import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MODEL = "Xenova/all-MiniLM-L6-v2"
TITLES = 2000
BATCH = 32
REPEATS = 3
LEAST_RATIO = 1.5
WORDS = """
    how why the a of for with without in and building notes guide history design small fast old new garden
    compiler harbour bread telescope database kiln violin cities memory language learning PostgreSQL 2026
""".split()


class Peer:
    """What a Python user would write: batches sorted by length, padded, and pooled by their mean."""

    def __init__(self) -> None:
        settings = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        settings.padding, settings.truncation = None, Truncation(128)
        self.tokenizer = settings.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    def encode(self, texts: list[str]) -> NDArray[np.float64]:
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(texts)]
        order = sorted(range(len(texts)), key=lambda text: len(tokens[text]))
        vectors = np.zeros((len(texts), 384))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
            mask = np.zeros_like(ids)
            for row, text in enumerate(batch):
                ids[row, : len(tokens[text])] = tokens[text]
                mask[row, : len(tokens[text])] = 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            states = self.session.run(["last_hidden_state"], inputs)[0]
            vectors[batch] = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def ours(encode: str, texts: list[str]) -> Any:
    done = subprocess.run(
        [encode, "minilm"], input=json.dumps(texts).encode(), stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def made_up_titles(count: int) -> list[str]:
    rng = random.Random(2006)
    return [" ".join(rng.choices(WORDS, k=2 + int(rng.gammavariate(2, 4)))) for _ in range(count)]


def read_titles(path: Path) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as lines:
        titles = sorted({row["title"] for row in csv.DictReader(lines)})
    return random.Random(2006).sample(titles, min(TITLES, len(titles)))


def main(encode: str, path: str | None = None) -> None:
    titles = read_titles(Path(path)) if path else made_up_titles(TITLES)
    # A title that tagcube refuses costs it nothing, so neither side is given one.
    titles = [title for title, vector in zip(titles, ours(encode, titles)["vectors"], strict=True) if vector]
    peer = Peer()
    peer.encode(titles[:BATCH])
    ratios = []
    print(
        "| tagcube, titles/s | onnxruntime, titles/s | Ratio | Open, ms | Load, ms |\n|---|---|---|---|---|"
    )
    for _ in range(REPEATS):
        seconds = ours(encode, titles)["seconds"]
        start = time.perf_counter()
        peer.encode(titles)
        theirs = time.perf_counter() - start
        ratios.append(theirs / seconds["encode"])
        speeds = f"{len(titles) / seconds['encode']:.0f} | {len(titles) / theirs:.0f} | {ratios[-1]:.2f}"
        print(f"| {speeds} | {1000 * seconds['open']:.1f} | {1000 * seconds['load']:.0f} |")
    ratio = statistics.median(ratios)
    print(f"\nMedian ratio on {len(titles)} titles: {ratio:.2f}")
    if ratio < LEAST_RATIO:
        sys.exit(f"that is under {LEAST_RATIO}")


if __name__ == "__main__":
    main(*sys.argv[1:])
