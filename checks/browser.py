"""Drives `tagcube serve` on the demo in headless Chromium, and reads its feeds with feedparser.

usage: browser.py TAGCUBE
"""

import json
import re
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import feedparser
from loopback import Mock
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from trial import PHONE_WIDTH, Trial, chromium, serving

MARKUP = '<img src=x onerror="document.title=1"><b>quokka</b>'


def search_then_follow_a_tag_to_a_person(trial: Trial) -> None:
    trial.open("/")
    ActionChains(trial.browser).send_keys("/", "sourdo", Keys.ENTER).perform()
    trial.wait_for_heading("search sourdo")
    trial.find("aside a[href='/tag/sourdough']").click()
    trial.wait_for_heading("tag sourdough")

    person = trial.find("aside .names a").text
    trial.find("#for").send_keys(person, Keys.ENTER)
    trial.wait("the tag as they use it", lambda: bool(trial.all("form + .related a.tag")))
    trial.find("aside .names a").click()
    trial.wait_for_heading(person)
    trial.wait_for_list(person)

    ActionChains(trial.browser).send_keys("jjk").perform()
    assert trial.browser.switch_to.active_element == trial.find(".title")


def results_are_reached_and_opened_with_few_keys(trial: Trial) -> None:
    def press(*keys: str) -> None:
        ActionChains(trial.browser).send_keys(*keys).perform()

    def has_focus(at: int) -> bool:
        return trial.browser.switch_to.active_element in trial.all(".links .title")[at : at + 1]

    trial.open("/")
    press("/", "site:example", Keys.ENTER)
    trial.wait_for_heading("search site:example")
    trial.wait("the focus on the first result, which Enter then opens", lambda: has_focus(0))
    press(Keys.DOWN, "j", Keys.TAB, Keys.TAB)
    assert has_focus(3)
    press("n")
    trial.wait("the next page", lambda: "page=2" in trial.browser.current_url and has_focus(0))
    title = trial.find(".links .title").text
    press("i")
    trial.wait_for_heading(f"link {title}")


def move_the_slider_and_choose_a_ranker(trial: Trial) -> None:
    by_links, by_tags = (["alice", "--ranker", f"uthu:tag_weight={end}"] for end in (0, 1))
    assert trial.recommended(*by_links) != trial.recommended(*by_tags)
    trial.open("/user/alice")
    trial.find("#tag_weight").send_keys(Keys.HOME)
    trial.wait_for_list(*by_links)
    # Sent to whatever has the focus, which must still be the slider.
    ActionChains(trial.browser).send_keys(Keys.END).perform()
    trial.wait_for_list(*by_tags)
    assert trial.browser.current_url == f"{trial.site}/user/alice?tag_weight=1"

    Select(trial.find("#since")).select_by_value("7d")
    trial.wait_for_list(*by_tags, "--since", "7d")

    Select(trial.find("#ranker")).select_by_value("uth")
    trial.wait_for_list("alice", "--ranker", "uth", "--since", "7d")


def the_slider_works_without_scripts(trial: Trial) -> None:
    trial.allow_scripts(False)
    trial.open("/user/alice")
    trial.find("#tag_weight").send_keys(Keys.END)
    trial.find(".slider button").click()
    trial.wait_for_list("alice", "--ranker", "uthu:tag_weight=1")
    trial.allow_scripts(True)


def type_tags_and_upload_an_export(trial: Trial) -> None:
    trial.open("/")
    trial.find("#tags").send_keys("coffee, maps", Keys.ENTER)
    trial.wait_for_list("--tags", "coffee,maps")

    export = trial.folder / "bookmarks.html"
    export.write_text(trial.tagcube("export", "--to", "html", "--user", "bob"), encoding="utf-8")
    trial.find("#export").send_keys(str(export))
    trial.wait_for_list("--like", str(export))
    Select(trial.find("#since")).select_by_value("7d")
    trial.wait_for_list("--like", str(export), "--since", "7d")
    trial.find("#picks .pager button").click()
    trial.wait("the second page", lambda: trial.find("#picks .pager small").text == "page 2")

    trial.browser.back()
    trial.wait("an empty upload form", lambda: trial.find("#export").get_attribute("value") == "")


def cookie_header(trial: Trial) -> str:
    return "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in trial.browser.get_cookies())


def opens_account(trial: Trial, path: str, headers: dict[str, str]) -> bool:
    """Whether a program that sends these headers gets a signed-in page."""
    connection = HTTPConnection(urlsplit(trial.site).netloc)
    connection.request("GET", path, headers={**headers, "Host": urlsplit(trial.site).netloc})
    return b"sign out" in connection.getresponse().read()


def sign_in_and_out(trial: Trial) -> None:
    def sees_private_post() -> bool:
        trial.open("/posts/me")
        trial.wait_for("footer")
        return bool(trial.all(".private"))

    assert not sees_private_post()
    [key] = json.loads(trial.tagcube("key", "--public-url", trial.site, "--format", "json"))
    for address in (trial.sign_in, key["address"]):
        trial.browser.get(address)
        assert re.fullmatch(rf"{trial.site}/session/\w+/today", trial.browser.current_url)
        assert trial.browser.execute_script("return document.cookie") == ""
        assert sees_private_post()
        path, cookie = urlsplit(trial.browser.current_url).path, cookie_header(trial)
        assert opens_account(trial, path, {"Cookie": cookie})
        trial.find(".sign-out button").click()
        trial.wait("signing out", lambda: not trial.all(".sign-out"))
        assert not opens_account(trial, path, {"Cookie": cookie})
        trial.browser.back()
        trial.wait("the page before", lambda: trial.browser.current_url.endswith("/posts/me"))
        assert not trial.all(".private")

    feed = feedparser.parse(key["feed"])
    assert not feed.bozo and feed.feed.title == "Daily links for me" and feed.entries
    trial.browser.get(key["address"])


def a_server_on_another_port_gets_nothing_that_opens_the_account(trial: Trial) -> None:
    """It records what the signed-in browser sends it, and that is then replayed to tagcube."""
    neighbour = Mock(
        lambda *_: f'<!doctype html><title>Neighbour</title><a href="{trial.site}/today">Back</a>'
    )
    trial.open("/today")
    trial.wait_for("#inbox")
    own_path, own_cookie = urlsplit(trial.browser.current_url).path, cookie_header(trial)
    assert opens_account(trial, own_path, {"Cookie": own_cookie})

    # From a page of tagcube's first, as by a bookmark of that server.
    trial.browser.execute_script("location = arguments[0]", neighbour.url)
    trial.wait("the neighbour", lambda: trial.browser.title == "Neighbour")
    for path in ["/", "/today", "/sign-in", "/sign-out", "/session/", "/api/today"]:
        trial.browser.get(neighbour.url + path)
        assert trial.browser.execute_script("return document.cookie + localStorage.length") == "0"
    session = own_path.removesuffix("/today")
    assert any("Cookie" in headers for headers in neighbour.headers), "cookies do cross ports"
    for headers in neighbour.headers:
        assert session not in str(headers)
        assert not opens_account(trial, "/today", headers) and not opens_account(trial, own_path, headers)
        for value in re.findall(r"=(\w+)", headers.get("Cookie", "")):
            assert not opens_account(trial, "/today", {"Authorization": f"Bearer {value}"})
            assert not opens_account(trial, own_path, {"Cookie": f"tagcube_session={value}"})

    trial.find("a").click()
    trial.wait_for("#inbox")


def plain_and_foreign_addresses_lead_into_the_session(trial: Trial) -> None:
    trial.open("/today")
    trial.wait_for("#inbox")
    session = trial.browser.current_url.removesuffix("/today")
    for start in ("", "/session/" + "0" * 24):
        trial.open(f"{start}/tag/rust?for=bob#main")
        trial.wait_for(".sign-out")
        assert trial.browser.current_url == f"{session}/tag/rust?for=bob#main"


def markup_stays_text(trial: Trial) -> None:
    trial.open("/search?q=quokka")
    trial.wait_for(".sign-out")
    assert trial.find(".title").text == MARKUP
    assert not trial.all("main img, main b")


def every_page_fits_a_phone(trial: Trial) -> None:
    trial.use_phone()
    trial.open("/popular")
    link = trial.find(".savers").get_dom_attribute("href") or ""
    pages = "/ /recent /user/alice /user/stranger /posts/alice /tag/rust?for=bob /search?q=a"
    pages += " /follows /interests /mutes"
    for path in [*pages.split(), "/recommend?tags=rust", "/today", "/stats", "/status", link]:
        trial.open(path)
        trial.wait_for(".sign-out")
        width = int(trial.find("html").get_attribute("scrollWidth") or "")
        assert width <= PHONE_WIDTH, f"{path} is {width} pixels wide"


def the_browser_complained_of_nothing(trial: Trial) -> None:
    """A script's error, a missing file and a breach of the security policy all end up here."""
    entries = trial.browser.execute("getLog", {"type": "browser"})["value"]
    # That is how a plain address answers before the page moves under the session's path.
    entries = [entry for entry in entries if "status of 401" not in entry["message"]]
    assert not entries, entries


def a_feed_parser_reads_the_feeds(trial: Trial) -> None:
    asked = ["recommend", "alice", "-n", "20", "--format"]
    rows = [row for row in json.loads(trial.tagcube(*asked, "json")) if row["score"] > 0]
    assert rows
    for source in (f"{trial.site}/feed/alice", trial.tagcube(*asked, "atom")):
        feed = feedparser.parse(source)
        assert not feed.bozo and feed.version == "atom10" and feed.feed.updated_parsed
        read = [(entry.link, entry.title, entry.summary) for entry in feed.entries]
        assert read == [(row["link"], row["title"], row["why"]) for row in rows]
        assert len({entry.id for entry in feed.entries}) == len(rows)

    [entry] = feedparser.parse(f"{trial.site}/feed?tags=quokka&ranker=uth").entries
    assert (entry.title, entry.title_detail.type) == (MARKUP, "text/plain")


CHECKS = [
    search_then_follow_a_tag_to_a_person,
    results_are_reached_and_opened_with_few_keys,
    move_the_slider_and_choose_a_ranker,
    the_slider_works_without_scripts,
    type_tags_and_upload_an_export,
    sign_in_and_out,
    markup_stays_text,
    every_page_fits_a_phone,
    the_browser_complained_of_nothing,
    a_feed_parser_reads_the_feeds,
    a_server_on_another_port_gets_nothing_that_opens_the_account,
    plain_and_foreign_addresses_lead_into_the_session,
]


def main(binary: str, folder: Path) -> None:
    def tagcube(*args: str) -> str:
        return subprocess.check_output([binary, "--quiet", *args], cwd=folder, encoding="utf-8")

    post = {
        "user": "stranger",
        "link": "http://q.example/" + "w" * 300,
        "title": MARKUP,
    }
    (folder / "odd.jsonl").write_text(json.dumps({**post, "tags": ["quokka"], "private": False}))
    tagcube("init", "--demo")
    tagcube("import", "odd.jsonl", "--public")
    mine = [
        {"user": "me", "link": f"http://{name}.example/", "tags": ["rust"], "private": private}
        for name, private in (("open", False), ("hidden", True))
    ]
    (folder / "mine.jsonl").write_text("\n".join(map(json.dumps, mine)))
    tagcube("import", "mine.jsonl", "--public")
    tagcube("run")
    with serving(binary, folder) as (site, sign_in), chromium() as browser:
        for check in CHECKS:
            check(Trial(browser, site, sign_in, tagcube, folder))
            print("ok:", check.__name__.replace("_", " "))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch))
