"""The manual's systemd unit and nginx server, with a member and a visitor through TLS at a sub-path.

usage: service.py TAGCUBE
"""

import re
import shlex
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, build_opener

MANUAL = Path(__file__).parent.parent / "docs" / "operating.md"
SECRET = "A secret diary"


def example(language: str, changes: dict[str, str]) -> str:
    [text] = re.findall(f"```{language}\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, new)
    return str(text)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[str], folder: Path) -> Iterator[None]:
    with (folder / "log").open("a") as log, subprocess.Popen(command, cwd=folder, stderr=log) as process:
        try:
            yield
        finally:
            process.terminate()
            assert process.wait(30) == 0, (folder / "log").read_text()


class Browser:
    def __init__(self, origin: str, certificate: Path) -> None:
        self.origin, self.cookies = origin, CookieJar()
        tls = HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
        self.opener = build_opener(ProxyHandler({}), tls, HTTPCookieProcessor(self.cookies))
        self.opener.addheaders = [("Origin", origin)]

    def ask(self, path: str, form: str | None = None) -> tuple[int, str]:
        try:
            with self.opener.open(self.origin + path, form.encode() if form else None) as answer:
                return answer.status, answer.read().decode(errors="replace")
        except HTTPError as error:
            return error.code, error.read().decode()
        except URLError as error:
            return 0, str(error)

    def page(self, path: str, form: str | None = None) -> str:
        """At a person's pace, which the rate limit allows."""
        time.sleep(0.2)
        status, text = self.ask(path, form)
        assert status == 200, (path, status, text)
        return text


def wait_until(holds: Callable[[], bool]) -> None:
    for _ in range(240):
        if holds():
            return
        time.sleep(0.25)
    sys.exit("waited in vain")


def visit(member: Browser, visitor: Browser, key: str, feed_key: str) -> None:
    today = member.page(f"/links/sign-in?key={key}")
    [session] = [cookie.path for cookie in member.cookies if cookie.name == "tagcube_session"]
    assert all(cookie.secure and cookie.path.startswith("/links/") for cookie in member.cookies)
    addresses = set(re.findall(r' (?:href|src|action)="(/[^"]*)"', today))
    assert all(address.startswith(f"{session}/") for address in addresses), addresses
    for address in sorted(addresses - {f"{session}/sign-out", f"{session}/today/more"})[:25]:
        member.page(address.replace("&#38;", "&"))
    entry = re.findall(r'<li id="(link-\w+)"', today)[0]
    assert "Saved" in member.page(f"{session}/today", f"at={entry}&do=save")
    assert f'href="{member.origin}/links/today"' in visitor.page(f"/links/feed?key={feed_key}")

    for path in ["/posts/alice", "/search?q=diary", "/api/posts?user=alice"]:
        assert "secret" in member.page(session + path), path
        assert all("secret" not in visitor.page(start + path) for start in ("/links", session)), path
    assert visitor.ask("/links/today")[0] == 401
    for path in ["/links", "/links/status", "/links/healthz", "/links/metrics"]:
        assert "secret" not in visitor.page(path), path
    for browser in (member, visitor):
        subprocess.run(
            ["promtool", "check", "metrics"], input=browser.page("/links/metrics"), text=True, check=True
        )
    assert 429 in {visitor.ask("/links/healthz")[0] for _ in range(100)}


def main(binary: str, folder: Path) -> None:
    def run(command: str) -> str:
        return subprocess.check_output(shlex.split(command), cwd=folder, text=True, stderr=subprocess.DEVNULL)

    inner, outer = f"127.0.0.1:{free_port()}", free_port()
    origin = f"https://localhost:{outer}"
    unit = example(
        "ini", {"/usr/local/bin/tagcube": binary, "127.0.0.1:8417": inner, "https://example.org": origin}
    )
    (folder / "tagcube.service").write_text(unit)
    verified = subprocess.run(
        ["systemd-analyze", "verify", folder / "tagcube.service"], capture_output=True, text=True, check=True
    )
    assert "tagcube.service" not in verified.stderr, verified.stderr

    run(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem "
        "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    listen = f"listen 127.0.0.1:{outer} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;"
    server = example(
        "nginx", {"listen 443 ssl;": listen, "127.0.0.1:8417": inner, "/var/log/nginx": str(folder)}
    )
    drafts = "".join(
        f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} "
        f"http {{ access_log off; {drafts} {server} }}"
    )

    run(f"{binary} init --demo")
    [start] = re.findall("ExecStart=(.*)", unit)
    member, visitor = (Browser(origin, folder / "cert.pem") for _ in range(2))
    with (
        running(start.split(), folder),
        running(f"nginx -p {folder} -c nginx.conf -e stderr".split(), folder),
    ):
        wait_until(
            lambda: "60 people" in visitor.ask("/links/")[1] and visitor.ask("/links/healthz")[0] == 200
        )
        run(f"{binary} save https://diary.example/ --title '{SECRET}' --user alice")
        key, feed_key = re.findall(
            f"{origin}/links/\\S+key=(\\w+)", run(f"{binary} key alice --public-url {origin}/links")
        )
        visit(member, visitor, key, feed_key)
    logs = "".join(file.read_text() for file in folder.glob("*.log"))
    assert "/links/sign-in" in logs and key not in logs and feed_key not in logs
    run(f"{binary} status --check")
    print("ok: the service behind nginx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch))
