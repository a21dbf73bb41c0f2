"""Syncs the profiles that a real Firefox and a real Chromium write, while they run and after they have quit.

Each browser gets a new profile at its usual place in an empty home folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from loopback import Mock
from selenium.webdriver import Chrome, Firefox
from web.browsers import chromium, firefox

KILNS, GLAZES, TEA = "https://kiln.example/wood", "https://glaze.example/ash?a=1#b", "https://tea.example/"
TITLE = 'Wood "kilns" <窯> 🔥'
VISITED = Mock(lambda *_: "<!doctype html><title>Only visited</title>")

# Each defines add(url, title) and remove(url) with the browser's own bookmark API.
FIREFOX_API = """
    const { bookmarks, tagging } = PlacesUtils, parentGuid = bookmarks.toolbarGuid;
    const add = async (url, title) => {
        const folder = await bookmarks.insert({ parentGuid, title: "Crafts", type: bookmarks.TYPE_FOLDER });
        await bookmarks.insert({ parentGuid: folder.guid, url, title });
        await bookmarks.insert({ parentGuid, url: "place:sort=8&maxResults=10", title: "Most visited" });
        tagging.tagURI(Services.io.newURI(url), ["pottery", "wood firing"]);
    };
    const remove = async (url) => bookmarks.remove(await bookmarks.fetch({ url }));"""
CHROMIUM_API = """
    const { bookmarks } = chrome;
    const add = async (url, title) => {
        const folder = await bookmarks.create({ parentId: "1", title: "Crafts" });
        await bookmarks.create({ parentId: folder.id, url, title });
    };
    const remove = async (url) => bookmarks.remove((await bookmarks.search({ url }))[0].id);"""


@dataclass
class Reader:
    tagcube: str
    home: Path

    def start(self, *args: str) -> subprocess.Popen[str]:
        environment = {**os.environ, "HOME": str(self.home), "XDG_CONFIG_HOME": str(self.home / ".config")}
        command = [self.tagcube, *args, "--quiet"]
        return subprocess.Popen(command, cwd=self.home, env=environment, stdout=subprocess.PIPE, text=True)

    def run(self, *args: str) -> str:
        process = self.start(*args)
        output = process.communicate()[0]
        assert process.returncode == 0, args
        return output

    def posts(self, data: str = "tagcube-data") -> dict[str, Any]:
        lines = self.run("export", "--to", "jsonl", "--include-private", "--data", data).splitlines()
        return {post["link"]: post for post in map(json.loads, lines)}

    def wait_for(self, links: set[str], step: Callable[[], object] = lambda: None) -> None:
        deadline = time.monotonic() + 180
        while True:
            step()
            if set(self.posts()) == links:
                return
            assert time.monotonic() < deadline, (set(self.posts()), links)
            time.sleep(1)


def edit(browser: Chrome | Firefox, calls: str, *args: str) -> None:
    def run(api: str) -> None:
        body = f"(async () => {{ {api}; {calls} }})()"
        script = (
            f"const done = [...arguments].pop(); {body}.then(() => done(''), (error) => done(`${{error}}`));"
        )
        error = browser.execute_async_script(script, *args)
        assert not error, error

    if isinstance(browser, Firefox):
        with browser.context(browser.CONTEXT_CHROME):
            run(FIREFOX_API)
    else:
        browser.get("chrome://bookmarks")
        run(CHROMIUM_API)


def holds_lock(file: Path) -> bool:
    """Whether some process has a write lock on the file."""
    locks = Path("/proc/locks").read_text().splitlines()
    return any("WRITE" in lock and f":{file.stat().st_ino} " in lock for lock in locks)


def is_synced_from_wal(browser: Chrome | Firefox, reader: Reader, file: Path, link: str) -> bool:
    """Syncs a new bookmark. Returns false if a checkpoint happened to copy it into the database itself."""
    edit(browser, "await bookmarks.insert({ parentGuid, url: arguments[0] })", link)
    reader.run("sync")
    assert link in reader.posts()
    is_only_in_wal = link.encode() not in file.read_bytes()
    edit(browser, "await remove(arguments[0])", link)
    return is_only_in_wal


def files_of(profile: Path) -> dict[Path, tuple[int, int]]:
    stats = {path: path.lstat() for path in [profile, *profile.rglob("*")]}
    return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


def check(kind: str, reader: Reader) -> None:
    is_firefox = kind == "firefox"
    profile = reader.home / (".mozilla/firefox/a1.main" if is_firefox else ".config/chromium/Default")
    file = profile / ("places.sqlite" if is_firefox else "Bookmarks")
    profile.mkdir(parents=True)
    (reader.home / "pipeline.toml").write_text(f"[[account]]\nname = 'browser'\nkind = '{kind}'\n")
    with firefox(profile) if is_firefox else chromium(profile.parent) as browser:
        browser.get(VISITED.url)
        edit(browser, "await add(arguments[0], arguments[1]); await add(arguments[2], '')", KILNS, TITLE, TEA)
        # Chromium writes its file a few seconds after a change.
        deadline = time.monotonic() + 60
        while not file.exists() and time.monotonic() < deadline:
            time.sleep(0.2)
        reader.wait_for({KILNS, TEA}, lambda: reader.run("sync"))
        post = reader.posts()[KILNS]
        assert (post["title"], post["folder"][-1], post["private"]) == (TITLE, "Crafts", True), post
        assert abs(datetime.fromisoformat(post["time"]).timestamp() - time.time()) < 900, post
        if is_firefox:
            assert sorted(post["tags"]) == ["pottery", "wood firing"], post
            assert any(is_synced_from_wal(browser, reader, file, f"{TEA}{n}") for n in range(5))
            assert b"support.mozilla.org" in b"".join(f.read_bytes() for f in profile.glob("places.sqlite*"))
            assert holds_lock(file)

        watcher = reader.start("run", "--watch")
        try:
            edit(browser, "await add(arguments[0], 'Ash')", GLAZES)
            reader.wait_for({KILNS, TEA, GLAZES})
            edit(browser, "await remove(arguments[0])", TEA)
            started = time.monotonic()
            reader.wait_for({KILNS, GLAZES})
            print(f"{kind}: a deletion reached `run --watch` in {time.monotonic() - started:.0f} s")
        finally:
            watcher.terminate()
            watcher.wait()

    before = files_of(profile)
    reader.run("sync")
    reader.run("import", str(file), "--data", "imported")
    assert set(reader.posts()) == {KILNS, GLAZES} <= set(reader.posts("imported"))
    assert files_of(profile) == before, "the profile was changed"
    for path in (reader.home / "tagcube-data").rglob("*"):
        assert not path.is_file() or VISITED.url.encode() not in path.read_bytes(), f"history is in {path}"
    print(f"{kind}: ok")


def main(tagcube: Path, scratch: Path) -> None:
    os.environ["HOME"] = str(scratch)
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(lambda kind: check(kind, Reader(str(tagcube), scratch / kind)), ["firefox", "chromium"])
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
