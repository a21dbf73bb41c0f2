"""Checks our recordings with warcio, and replays wget's.

Usage: warc.py TAGCUBE. Needs warcio and wget on PATH.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

POST = '<li class="post"><h4 class="desc"><a href="http://{0}.example/">{0} 茶</a></h4>'
NEXT = '<a rel="next" href="/ann?page=2">earlier</a>'
PAGES = {
    "/popular/": '<a class="user">ann</a>',
    "/recent/": '<a class="user">ann</a>',
    "/ann?setcount=100": f'<ol class="posts">{POST.format("new")}</ol>{NEXT}',
    "/ann?page=2": f'<ol class="posts">{POST.format("old")}</ol>',
}


class Site(BaseHTTPRequestHandler):
    """Answers gzipped and in chunks, which wget records just as they come."""

    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        body = gzip.compress(PAGES.get(self.path, "").encode())
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in [body[:9], body[9:], b""]:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def output(folder: Path, *command: str) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def crawl(folder: Path, url: str, key: str) -> None:
    folder.mkdir()
    (folder / "pipeline.toml").write_text(
        "contact = 'mailto:ci@example.org'\n[[source]]\nname = 's'\nkind = 'html'\n"
        f"url = '{url}'\ndelay = '1ms'\n{key}\n"
    )
    output(folder, sys.argv[1], "run", "--quiet")
    posts = output(folder, sys.argv[1], "export", "--to", "jsonl", "--quiet")
    titles = sorted(json.loads(post)["title"] for post in posts.splitlines())
    assert titles == ["new 茶", "old 茶"], titles


def check_with_warcio(folder: Path, recording: Path, url: str) -> None:
    fields = "warc-type,warc-target-uri,offset"
    index = output(folder, "warcio", "index", "-f", fields, str(recording))
    records = [json.loads(line) for line in index.splitlines()]
    report = output(folder, "warcio", "check", "-v", str(recording))
    assert report.count("digest pass") == len(records) == 11, report
    responses = [record for record in records if record["warc-type"] == "response"]
    offsets = {record["warc-target-uri"]: record["offset"] for record in responses}
    for path, page in PAGES.items():
        extract = ["warcio", "extract", "--payload", str(recording)]
        assert output(folder, *extract, offsets[url + path]) == page


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}"
            crawl(folder / "live", url, "record = true")
            wget = ["wget", "-q", "--no-proxy", "-O", "pages", "--warc-file"]
            pages = [url + path for path in PAGES]
            output(folder, *wget, "packed", *pages)
            output(folder, *wget, "plain", "--no-warc-compression", *pages)
            server.shutdown()
        [ours] = folder.glob("live/tagcube-data/recordings/*")
        check_with_warcio(folder, ours, url)
        for recording in [ours, folder / "packed.warc.gz", folder / "plain.warc"]:
            crawl(folder / f"of-{recording.name}", url, f"replay = '{recording}'")
    print("warcio reads our recording; ours and wget's replay")


if __name__ == "__main__":
    main()
