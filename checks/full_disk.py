"""Backs up and restores on a full disk, with ever more room. No failure may change anything.

usage: unshare --map-root-user --mount python full_disk.py TAGCUBE
"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

STEP = 32 << 10


def main(binary: str, disk: Path) -> None:
    def tagcube(command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [binary, *command.split()], cwd=disk, capture_output=True, text=True, check=check
        )

    def state() -> tuple[str, bytes, list[Path]]:
        files = sorted(file for file in disk.rglob("*") if file.is_file() and file.parent.name != "locks")
        # SQLite's own logs may stay until the next command.
        files = [file for file in files if not file.name.endswith(("-wal", "-shm"))]
        return tagcube("export --to jsonl --include-private").stdout, (disk / "old.zip").read_bytes(), files

    def until_it_fits(command: str, has_worked: Callable[[], bool]) -> None:
        before = state()
        for failures in itertools.count():
            room = os.statvfs(disk)
            (disk / "filler").write_bytes(bytes(room.f_bavail * room.f_frsize - failures * STEP))
            ran = tagcube(command, check=False)
            (disk / "filler").unlink()
            if ran.returncode == 0:
                break
            assert ran.returncode == 1 and "nothing is changed" in ran.stderr, ran.stderr
            assert state() == before, ran.stderr
        assert failures >= 10 and has_worked(), failures
        print(f"ok: {command} failed at {failures} points, and left all as it was")

    for command in [
        "init --demo",
        "run",
        "today alice",
        "backup old.zip",
        "save https://new.example/ --user alice",
        "forget bob",
    ]:
        tagcube(command)
    old = (disk / "old.zip").read_bytes()
    until_it_fits("restore old.zip", lambda: "new.example" not in state()[0] and '"bob"' not in state()[0])
    until_it_fits("backup old.zip", lambda: state()[1] != old)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], check=True)
        try:
            main(str(Path(sys.argv[1]).resolve()), Path(folder))
        finally:
            subprocess.run(["umount", folder], check=True)
