"""Compares tagcube's vectors with onnxruntime's on the real MiniLM, which tagcube fetches afresh.

Then it searches by meaning.

usage: sentences.py ENCODE TAGCUBE

ENCODE is built by `cargo build --release -p tagcube-sentences --example encode`.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

MODEL = "Xenova/all-MiniLM-L6-v2"
# Rounding to bytes alone brings a cosine down to about 0.9999.
LEAST_COSINE = 0.9995
# For `minilm`, which is the same network with 8-bit weights.
LEAST_8_BIT_COSINE = 0.95
ENGLISH = [
    "Firing a wood kiln for the first time",
    "Pottery glazes that survive the dishwasher",
    "Why the harbour silts up every winter",
    "Kubernetes",
    "Tuning autovacuum in PostgreSQL with pgbench",
    "A naïve café owner's résumé — “annotated” 🙂",
    "The meaning of 窯 in Japanese pottery",
    "C++20: std::span<T> & friends\t(part 2/3)",
    "A very long title about bread, " * 60,
]
UNREADABLE = [
    "Как обжигать керамику в домашней печи",
    "Rustで小さなコンパイラを作ってみた",
    "如何在家里烧制陶器",
    "집에서 도자기 굽는 방법",
    "Warum die Glasur nach dem Brennen nicht auf der Schale bleibt",
    "Pourquoi les poteries se fendent pendant la cuisson",
    "Cómo construir un horno de leña para cocer cerámica",
    "",
    "🙂 404",
]


def ours(encode: str, model: str, cache: str, texts: list[str]) -> list[list[int] | None]:
    environment = os.environ | {"HF_HUB_CACHE": cache}
    output = subprocess.check_output([encode, model], input=json.dumps(texts).encode(), env=environment)
    vectors: list[list[int] | None] = json.loads(output)["vectors"]
    return vectors


def reference(cache: str, texts: list[str]) -> list[list[float]]:
    """One text at a time. The hub's own client must find the files where tagcube put them."""
    tokenizer_file, network_file = (
        hf_hub_download(MODEL, file, cache_dir=cache, local_files_only=True)
        for file in ("tokenizer.json", "onnx/model.onnx")
    )
    settings = Tokenizer.from_file(tokenizer_file)
    settings.padding, settings.truncation = None, Truncation(128)
    tokenizer = settings.compile()
    session = onnxruntime.InferenceSession(network_file)
    vectors = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors.append(session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0).tolist())
    return vectors


def cosine(left: list[int], right: list[float]) -> float:
    return float(np.dot(left, right) / np.linalg.norm(left) / np.linalg.norm(right))


def check_search(binary: str, cache: str) -> None:
    """None of the queries shares a word with the title that it should find."""
    rows = [
        f"{user},http://a.example/{at},{ENGLISH[at]},{user == 'me'}"
        for at, user in enumerate(["ann", "me", "bob", "bob", "ann"])
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "posts.csv").write_text("\n".join(["user,link,title,private", *rows]))
        Path(folder, "pipeline.toml").write_text('[text]\nmodel = "minilm"\n')

        def tagcube(*args: str) -> bytes:
            return subprocess.check_output(
                [binary, "--quiet", *args], cwd=folder, env=os.environ | {"HF_HUB_CACHE": cache}
            )

        tagcube("import", "posts.csv")
        tagcube("index")
        for typed, expected in [
            ("container orchestration", [ENGLISH[3]]),
            ("container orchestration user:ann", []),
            ("ceramic coatings --mine", [ENGLISH[1]]),
            ("ceramic coatings", []),
        ]:
            found = [
                row["title"] for row in json.loads(tagcube("search", *typed.split(), "--format", "json"))
            ]
            assert found == expected, f"{typed}: {found}"


def compare(name: str, vectors: list[list[int] | None], peer: list[list[float]], least: float) -> None:
    """`vectors` has those of `peer`, and then those of the unreadable texts."""
    for text, vector in zip(UNREADABLE, vectors[len(peer) :], strict=True):
        assert vector is None, f"{text!r} has a vector"
    for text, vector in zip(ENGLISH, vectors, strict=False):
        assert vector is not None, f"{text!r} has no vector"
    cosines = [cosine(mine, theirs) for mine, theirs in zip(vectors, peer, strict=False) if mine]
    print(f"{name}: {len(cosines)} of {len(peer)} texts read; least cosine to onnxruntime {min(cosines):.5f}")
    assert len(cosines) >= 0.98 * len(peer) and min(cosines) >= least


def main(encode: str, binary: str) -> None:
    rng = random.Random(2006)
    words = " ".join(ENGLISH[:3]).split()
    texts = ENGLISH + [" ".join(rng.choices(words, k=rng.randint(4, 30))) for _ in range(200)]
    with tempfile.TemporaryDirectory() as cache:
        # The 8-bit network comes first, because `minilm` would use a full one that it found in the cache.
        quantised = ours(encode, "minilm", cache, texts + UNREADABLE)
        assert [file.name for file in Path(cache).rglob("*.onnx")] == ["model_quantized.onnx"]
        check_search(binary, cache)
        full = ours(encode, MODEL, cache, texts + UNREADABLE)
        assert ours(encode, MODEL, cache, texts[:1]) == full[:1], "a vector depends on its batch"
        peer = reference(cache, texts)
    compare("full precision", full, peer, LEAST_COSINE)
    compare("8 bits", quantised, peer, LEAST_8_BIT_COSINE)


if __name__ == "__main__":
    main(*sys.argv[1:])
