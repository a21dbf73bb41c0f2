"""`tagcube start` from an empty home folder, against mocks of the default sites at the default delays."""

import itertools
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from first_minute import DELAY, LIKED, posts_of, serve
from loopback import Mock
from selenium.webdriver import Chrome

from web.appearance import faults_on_a_phone
from web.browsers import chromium
from web.trial import Trial

MOST_SECONDS, MOST_CLICKS = 60, 6
MICROSECONDS_A_DAY = 86_400 * 10**6
# As many as there are default catalogues, which are on one host too.
CATALOGUES = 35
CATALOGUE = """<opml><body><outline text="Porcelain">
    <outline text="Mud and fire" xmlUrl="https://mud.example/feed"/></outline></body></opml>"""
ON_A_NEW_SUBJECT = [
    "Choosing a telescope",
    "My first telescope",
    "Telescope mounts",
    "How to clean a telescope",
    "A telescope for the balcony",
    "Telescope eyepieces compared",
]
CREATE_BOOKMARK = "chrome.bookmarks.create({ title: arguments[0], url: arguments[1] }).then(arguments[2])"


@dataclass
class Newcomer:
    trial: Trial
    home: Path
    sources: list[Mock]
    # The catalogues' host and the model's.
    others: list[Mock]
    # Any request that is not for a mock arrives at this proxy, and goes no further.
    proxy: Mock
    started: float
    clicks: int = 0

    def click(self, selector: str, typing: str = "") -> None:
        """Clicks a box or a field, which stays on the page."""
        self.clicks += 1
        self.trial.tap(selector)
        if typing:
            self.trial.press(typing)

    def submit(self) -> None:
        self.clicks += 1
        self.trial.click("form:not(.drop).card > button")

    def agree(self) -> None:
        self.trial.wait_for("#contacted")
        assert not any(mock.log for mock in [*self.sources, *self.others, self.proxy]), "before consent"
        self.click("#contact", "me@example.org")
        self.submit()

    def titles(self) -> list[str]:
        return [title.text for title in self.trial.all("#inbox ol .title")]

    def finish(self) -> None:
        """Goes from the consent screen to the list, and checks it, the effort, and what the sites saw."""
        self.agree()
        self.trial.wait_for("#interests input")
        assert any(word in self.trial.find("#interests").text.lower() for word in LIKED)
        self.submit()
        self.trial.wait_for("#inbox .title")
        seconds, titles = time.monotonic() - self.started, self.titles()
        assert len(titles) == 10 and all(any(word in title for word in LIKED) for title in titles), titles
        print(f"ten fitting links after {seconds:.0f} s and {self.clicks} clicks")
        assert seconds <= MOST_SECONDS and self.clicks <= MOST_CLICKS
        self.check_requests()

    def check_requests(self, *private: str) -> None:
        assert not self.proxy.log, self.proxy.log
        for mock in self.sources + self.others:
            sent = f"{mock.log} {mock.headers}".lower()
            assert mock.log and not any(word in sent for word in [*LIKED, "/own/", *private]), sent
        for mock in self.sources:
            gaps = [came - answered for (_, _, answered), (_, came, _) in itertools.pairwise(mock.log)]
            assert min(gaps, default=DELAY) >= DELAY, mock.log


@contextmanager
def starting(trial: Trial, home: Path) -> Iterator[Newcomer]:
    """Runs `tagcube start`, and opens the page that it gives to a browser."""
    sources, hub, proxy = serve(), Mock(lambda *_: None), Mock(lambda *_: None)
    catalogues = Mock(lambda path, _: CATALOGUE if path.endswith(".opml") else None)
    variables = {"HOME": str(home), "HF_ENDPOINT": hub.url, "ALL_PROXY": proxy.url, "NO_PROXY": "127.0.0.1"}
    command, started = [trial.store.binary, "start", "--no-open", "--listen", "0"], time.monotonic()
    with subprocess.Popen(command, cwd=home, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.match("To sign in, open (.*)", line) for line in process.stderr or [])
            page = Path(next(match[1] for match in found if match))
            config = home / ".config/tagcube/pipeline.toml"
            local = re.sub(
                r'(?m)^url = "(.*)"', lambda key: f'url = "{sources[key[1]].url}"', config.read_text()
            )
            assert local.count("127.0.0.1") == local.count("\n[[source]]") == 3, (
                "every source must be at a mock"
            )
            listed = [f"{catalogues.url}/{number}.opml" for number in range(CATALOGUES)]
            config.write_text(f"{local}\n[follow]\ncatalogues = {listed}\n")
            trial.browser.get(page.as_uri())
            trial.wait_for("#add")
            yield Newcomer(trial, home, list(sources.values()), [catalogues, hub], proxy, started)
        finally:
            trial.browser.get("about:blank")
            process.kill()


@contextmanager
def empty_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        yield Path(name)


def add_bookmark(browser: Chrome, title: str, link: str) -> None:
    if not browser.current_url.startswith("chrome://bookmarks"):
        browser.get("chrome://bookmarks")
    browser.execute_async_script(CREATE_BOOKMARK, title, link)


def write_old_bookmarks(trial: Trial, data_folder: Path) -> None:
    """Has Chromium write a profile, and then spreads the dates of its bookmarks over an earlier month."""
    file = data_folder / "Default/Bookmarks"
    with chromium(data_folder) as browser:
        for post in posts_of("own", 30, 1, LIKED):
            add_bookmark(browser, post.title, post.link)
        trial.wait("Chromium to write its bookmarks", lambda: file.exists() and "/own/29" in file.read_text())
    days = itertools.count(7)
    older = re.sub(
        r'(?<="date_added": ")\d+',
        lambda date: str(int(date[0]) - next(days) * MICROSECONDS_A_DAY),
        file.read_text(),
    )
    file.write_text(older)


def from_a_browser_s_bookmarks_and_then_new_ones(trial: Trial) -> None:
    with empty_home() as home:
        write_old_bookmarks(trial, home / ".config/chromium")
        with chromium(home / ".config/chromium") as own_browser, starting(trial, home) as reader:
            reader.click("[name=browser-1]")
            reader.submit()
            reader.finish()

            # A list is divided among interests by their shares, and six bookmarks of 36 earn a place in ten.
            for number, title in enumerate(ON_A_NEW_SUBJECT):
                add_bookmark(own_browser, title, f"https://sky{number}.example/own/new")
            search = [trial.store.binary, "search", "--mine", "--quiet", "telescope"]

            def is_synced() -> bool:
                found = subprocess.run(
                    search, cwd=home, env={"HOME": str(home)}, capture_output=True, text=True
                )
                return "sky5.example" in found.stdout

            trial.wait("the new bookmarks to arrive by themselves", is_synced)
            trial.click("#more button")
            assert any("telescope" in title for title in reader.titles()), reader.titles()
            reader.check_requests("telescope")


def from_typed_interests_alone_and_without_scripts(trial: Trial) -> None:
    with empty_home() as home, trial.without_scripts(), starting(trial, home) as reader:
        reader.click("#add", "kiln, glaze, porcelain")
        reader.submit()
        reader.finish()


def its_pages_suit_a_phone_in_light_and_dark(trial: Trial) -> None:
    own = posts_of("own", 30, 1, LIKED)
    with empty_home() as home, trial.on_phone(), starting(trial, home) as reader:
        trial.tap("summary")
        faults = faults_on_a_phone(trial, "/setup", "setup-1")
        entries = "".join(f'<DT><A HREF="{post.link}">{post.title}</A>\n' for post in own)
        (home / "bookmarks.html").write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{entries}</DL>")
        trial.find("#add").send_keys("raku")
        with trial.loading():
            trial.find("#export").send_keys(str(home / "bookmarks.html"))
        assert "30 imported bookmarks, your interest in raku" in trial.find("main").text
        faults += faults_on_a_phone(trial, "/setup-consent", "setup-2")
        reader.agree()
        # Stopping the page keeps it from reloading itself.
        trial.wait(
            "a task", lambda: trial.run("return document.querySelector('#tasks li') && !window.stop()")
        )
        faults += faults_on_a_phone(trial, "/setup-progress", "setup-3")
        trial.reload()
        trial.wait_for("#interests input")
        faults += faults_on_a_phone(trial, "/setup-interests", "setup-4")
        trial.click("header a[href$=settings]")
        trial.tap("[name=model]")
        reader.submit()
        assert trial.all("#done") and not trial.find("[name=model]").is_selected()
        faults += faults_on_a_phone(trial, "/settings", "setup-5")
        assert not faults, "\n".join(faults)
