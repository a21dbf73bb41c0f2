"""Files past the import limits are refused, with the limit named, by a process that has 1 GB of memory.

usage: limits.py TAGCUBE
"""

import gzip
import io
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

MIB = 1 << 20
MEMORY = 10**9


def bomb(start: bytes, unit: bytes) -> bytes:
    """4 GiB once unpacked, as a gzip file of many members."""
    return gzip.compress(start) + gzip.compress(unit * (16 * MIB // len(unit))) * 256


def zipped(content: bytes) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", content)
    return out.getvalue()


def cases() -> Iterator[tuple[str, bytes]]:
    yield "an endless cell", bomb(b'url,note\nhttp://a.example/,"', b"a")
    yield "endless cells", bomb(b"url,note\nhttp://a.example/", b",")
    yield "endless blank lines", bomb(b"url,note\n", b"\n")
    yield "an endless attribute", bomb(b"<posts><post href='", b"a")
    yield "an endless note", bomb(b"<DL><DT><A HREF='http://a.example/'>A</A><DD>", b"<b>a")
    yield "an endless comment", bomb(b"<DL><DT><H3>A</H3><!--", b"a<")
    yield "an endless JSON list", bomb(b'[{"url":"http://a.example/","tags":[', b"0,")
    yield "nested JSON", bomb(b'[{"url":', b"[")
    yield "nested XML", bomb(b"<posts>", b"<a>")
    yield "nested folders", bomb(b"<DL>", b"<DT><H3>A</H3><DL>")
    yield "one post over and over", bomb(b"<posts>", b"<post href='http://a.example/' tag='a b'/>")
    yield "one row over and over", bomb(b"url,tag\n", b"http://a.example/,a\n")
    yield "endless JSON keys", bomb(b'[{"url":"http://a.example/"', b',"a":0')
    yield "an endless XBEL title", bomb(b"<xbel><bookmark href='http://a.example/'><title>", b"<b>a")
    yield "a zip bomb", zipped(b"url\n" + b"\n" * (400 * MIB))
    yield "a bomb in a zip in a zip", zipped(zipped(bomb(b"<posts>", b"<a/>")))
    yield "nested archives", zipped(zipped(zipped(zipped(zipped(b"url\n")))))


def is_refused(tagcube: str, name: str, content: bytes) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        # In a folder without this, tagcube would use the data of `tagcube start`.
        Path(folder, "tagcube-data").mkdir()
        Path(folder, "file").write_bytes(content)
        started = time.perf_counter()
        run = subprocess.run(
            [tagcube, "import", "file"],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        )
    print(f"{time.perf_counter() - started:5.1f} s  {name}: {run.stderr.split('. ')[0].strip()}")
    return run.returncode == 1 and "limit" in run.stderr


if __name__ == "__main__":
    results = [is_refused(str(Path(sys.argv[1]).resolve()), name, content) for name, content in cases()]
    sys.exit(int(not all(results)))
