"""Crawls real Shaarli servers on loopback, checks what is recommended, and keeps one in step as an account.

Usage: shaarli.py TAGCUBE. Needs Debian's shaarli and php-cli.
"""

import base64
import contextlib
import hmac
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SECRET = b"test-secret"
ODD_LINK = "https://odd.example/a?x=1&y=%E8%8C%B6#part"
ODD_TITLE = 'Tom & Jerry <b> "q" 日本語'

# Ann, Ben and Cat bake; only Ann lacks the rye loaf. Dan watches birds.
SAVED = {
    "ann": ["starter", "oven", "flour"],
    "ben": ["starter", "oven", "flour", "rye"],
    "cat": ["starter", "oven", "rye", "bagel"],
    "dan": ["owl", "swift", "wren"],
    "eve": ["hidden"],
}
# This one's web server does not rewrite addresses, so its feed is only under index.php.
NO_REWRITING = "dan"
SETTINGS: dict[str, dict[str, Any]] = {
    # The setting reads backwards: False turns permalink mode on.
    "ben": {"feed": {"rss_permalinks": False}, "translation": {"language": "fr"}},
    "cat": {"privacy": {"hide_timestamps": True}},
    "eve": {"privacy": {"hide_public_links": True, "force_login": True}},
}


def install(home: Path, settings: dict[str, Any]) -> None:
    """Makes a copy of Shaarli that keeps everything under `home`, and contacts nobody."""
    shutil.copytree("/usr/share/shaarli", home, symlinks=True)
    data = home / "state"
    for folder in ["tmp", "thumbnails", "pages"]:
        (data / folder).mkdir(parents=True)
    index = home / "index.php"
    own_config = f"new ConfigManager('{data}/config')"
    index.write_text(index.read_text().replace("new ConfigManager()", own_config))
    places = {
        "data_dir": "",
        "datastore": "datastore.php",
        "ban_file": "bans.php",
        "updates": "updates.txt",
        "log": "log.txt",
        "update_check": "update_check.txt",
        "history": "history.php",
        "raintpl_tmp": "tmp/",
        "thumbnails_cache": "thumbnails",
        "page_cache": "pages",
    }
    config = {
        "credentials": {"login": "owner", "salt": "s", "hash": "x"},
        "general": {
            "timezone": "UTC",
            "retrieve_description": False,
            "enable_async_metadata": False,
        },
        "updates": {"check_updates": False},
        "thumbnails": {"mode": "none"},
        "translation": {"language": "en"},
        "api": {"enabled": True, "secret": SECRET.decode()},
        "resource": {key: f"{data}/{name}" for key, name in places.items()},
    } | settings
    (data / "config.json.php").write_text(f"<?php /*\n{json.dumps(config)}\n*/ ?>")


@contextlib.contextmanager
def serve(home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["php", "-S", f"127.0.0.1:{port}", "-t", str(home)]
    if home.name == NO_REWRITING:
        router = home / "router.php"
        router.write_text(
            "<?php if (!str_starts_with($_SERVER['REQUEST_URI'], '/feed/')) return false;"
            "http_response_code(404);"
        )
        command.append(str(router))
    with subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None, "php did not start"
                time.sleep(0.05)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def api(host: str, method: str, path: str, body: Any = None) -> Any:
    def encode(part: bytes) -> bytes:
        return base64.urlsafe_b64encode(part).rstrip(b"=")

    claims = [{"typ": "JWT", "alg": "HS512"}, {"iat": int(time.time())}]
    signed = b".".join(encode(json.dumps(part).encode()) for part in claims)
    token = signed + b"." + encode(hmac.digest(SECRET, signed, "sha512"))
    request = urllib.request.Request(
        f"http://{host}/api/v1/{path}",
        data=json.dumps(body).encode() if body else None,
        headers={
            "Authorization": f"Bearer {token.decode()}",
            "Content-Type": "application/json",
        },
        method=method,
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request) as response:
        return json.loads(response.read() or "null")


def link(word: str) -> str:
    return f"https://{word}.example/"


def save(host: str, url: str, **fields: Any) -> int:
    usual = {"title": url, "private": False, "created": "2024-07-01T12:00:00+02:00"}
    return int(api(host, "POST", "links", {"url": url} | usual | fields)["id"])


def tagcube(folder: Path, status: int, *args: str) -> subprocess.CompletedProcess[str]:
    ran = subprocess.run([sys.argv[1], *args], cwd=folder, capture_output=True, text=True, check=False)
    assert ran.returncode == status, ran
    return ran


def stored(folder: Path) -> dict[tuple[str, str], Any]:
    lines = tagcube(folder, 0, "export", "--to", "jsonl", "--include-private").stdout
    posts = map(json.loads, lines.splitlines())
    return {(post["user"], post["link"]): post for post in posts}


def configure(folder: Path, hosts: list[str]) -> None:
    (folder / "pipeline.toml").write_text(
        'contact = "mailto:ci@example.org"\n[[source]]\nname = "club"\nkind = "shaarli"\n'
        'delay = "20ms"\nrefresh_after = "0s"\n'
        f"users = {json.dumps([f'http://{host}/' for host in hosts])}\n"
    )


def check(folder: Path, hosts: dict[str, str]) -> None:
    expected = set()
    for name, words in SAVED.items():
        for word in words:
            save(hosts[name], link(word), tags=["birds" if name == "dan" else "bread"])
            expected.add((hosts[name], link(word)))
    walled, ben, dan = hosts.pop("eve"), hosts["ben"], hosts["dan"]
    expected.remove((walled, link("hidden")))
    save(ben, link("private"), private=True, tags=["bread"])
    note, tags = "one & <two>", ["C++", "R&D", "日本語"]
    odd = save(ben, ODD_LINK, title=ODD_TITLE, description=note, tags=[*tags, ".mine"])
    # More than the 50 that a feed shows by default.
    for number in range(55):
        save(dan, link(f"gull{number}"), tags=["birds"])
        expected.add((dan, link(f"gull{number}")))

    configure(folder, list(hosts.values()))
    quiet = tagcube(folder, 0, "run", "--quiet")
    assert quiet.stdout + quiet.stderr == "", quiet
    posts = stored(folder)
    assert set(posts) == expected | {(ben, ODD_LINK)}, set(posts) ^ expected
    post = posts[ben, ODD_LINK]
    fields = [post["title"], post["note"], post["tags"], post["time"]]
    assert fields == [ODD_TITLE, note, tags, "2024-07-01T10:00:00Z"], post
    assert posts[hosts["cat"], link("rye")]["time"] is None

    advice = tagcube(folder, 0, "recommend", hosts["ann"], "--format", "json")
    best = [row["link"] for row in json.loads(advice.stdout)]
    assert best[0] == link("rye") and link("bagel") in best[1:3], best

    api(ben, "DELETE", f"links/{odd}")
    configure(folder, [*hosts.values(), walled])
    assert walled in tagcube(folder, 1, "run", "--quiet").stderr
    assert set(stored(folder)) == expected
    print(f"{len(posts)} posts of {len(hosts)} instances; the first advice is right")


def check_account(folder: Path, host: str) -> None:
    """This instance shows visitors nothing, so all that is read of it comes through the API."""
    folder.mkdir()
    (folder / "pipeline.toml").write_text(
        f'[[account]]\nname = "home"\nkind = "shaarli"\nurl = "http://{host}/"\n'
        'token_env = "SHAARLI_SECRET"\nsave_here = true\n'
    )
    mine = save(host, link("mine"), title="Mine", private=True, tags=["one"])
    os.environ["SHAARLI_SECRET"] = "wrong"
    assert "refused the token" in tagcube(folder, 1, "sync").stderr
    os.environ["SHAARLI_SECRET"] = SECRET.decode()
    tagcube(folder, 0, "save", link("mine"), "--tags", "other")
    tagcube(folder, 0, "save", ODD_LINK, "--tags", "C++,日本語", "--title", ODD_TITLE)
    there = {
        post["url"]: [post["title"], post["tags"], post["private"]] for post in api(host, "GET", "links")
    }
    assert there[ODD_LINK] == [ODD_TITLE, ["C++", "日本語"], True], there
    assert there[link("mine")] == ["Mine", ["one", "other"], True], there

    def privacy() -> dict[str, bool]:
        tagcube(folder, 0, "sync")
        # A new instance comes with a bookmark of its own.
        return {url: post["private"] for (_, url), post in stored(folder).items() if ".example/" in url}

    assert (found := privacy()) == {link("hidden"): True, link("mine"): True, ODD_LINK: True}, found
    api(host, "DELETE", f"links/{mine}")
    assert privacy() == {link("hidden"): True, ODD_LINK: True}
    assert not any(SECRET in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    print("a save is private in Shaarli, and a link deleted there is gone here")


def main() -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in SAVED:
            install(folder / name, SETTINGS.get(name, {}))
        hosts = {name: stack.enter_context(serve(folder / name)) for name in SAVED}
        check(folder, dict(hosts))
        check_account(folder / "reader", hosts["eve"])


if __name__ == "__main__":
    main()
