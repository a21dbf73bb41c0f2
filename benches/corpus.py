"""Writes a made-up del.icio.us dump with the shape of the thesis's table 3.1.

usage: corpus.py DIR [SCALE]   (1 = 2,500 users and about 4 million tag assignments)

It has no taste structure, so it measures speed only.
"""

import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def heavy_tail(
    rng: np.random.Generator, count: int, size: int, exponent: float, shift: int
) -> NDArray[np.intp]:
    weights = np.cumsum((np.arange(size) + shift) ** -exponent)
    drawn: NDArray[np.intp] = np.searchsorted(weights, rng.random(count) * weights[-1])
    return drawn


def write(folder: Path, scale: float) -> None:
    rng = np.random.default_rng(2006)
    folder.mkdir(parents=True, exist_ok=True)
    sizes = np.clip(rng.lognormal(5.68, 1.23, int(2500 * scale)), 1, 16621).astype(int)
    links = heavy_tail(rng, sizes.sum(), int(3.4e6 * scale), 0.68, 40)
    words = heavy_tail(rng, 4 * sizes.sum(), int(3.2e5 * scale**0.8), 1.05, 25)
    at = 0
    for user, size in enumerate(sizes):
        mine = np.unique(links[at : at + size])
        own = words[4 * at : 4 * at + max(4, int(3.2 * size**0.8))]
        at += size
        counts = np.minimum(rng.geometric(0.36, len(mine)), 70)
        tags = np.split(own[heavy_tail(rng, counts.sum(), len(own), 0.8, 3)], np.cumsum(counts)[:-1])
        times = np.sort(rng.integers(1072915200, 1152921600, len(mine)))[::-1]
        rows = [f"<?xml version='1.0' encoding='utf-8'?>\n<posts tag=\"\" user=\"user{user}\">"]
        for link, post_tags, when in zip(rng.permutation(mine), tags, times, strict=True):
            tag = " ".join(f"tag{t}" for t in dict.fromkeys(post_tags.tolist()))
            stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))
            rows.append(
                f'<post href="http://site{link * 7919 % 250007}.example/articles/{link}/index.html" '
                f'description="Notes &amp; links on subject {link}" extended="" tag="{tag}" time="{stamp}" />'
            )
        (folder / f"user{user}.xml").write_text("\n".join(rows) + "\n</posts>\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 1.0)
