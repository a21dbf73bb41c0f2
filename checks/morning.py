"""A reader's morning on the demo: in Chromium at a phone's width, and in newsboat.

usage: morning.py TAGCUBE [PICTURE], where PICTURE is the README's, which it then draws again.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote

from loopback import Mock
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from trial import Trial, chromium, serving

READER = "alice"


def today(trial: Trial) -> list[str]:
    return [row["link"] for row in json.loads(trial.tagcube("today", READER, "--format", "json"))]


def listed(trial: Trial) -> list[str | None]:
    return [title.get_dom_attribute("href") for title in trial.all("#inbox .title")]


def is_saved(trial: Trial, link: str) -> bool:
    return link in trial.tagcube("export", "--to", "csv", "--include-private", "--user", READER)


def press(trial: Trial, keys: str) -> None:
    ActionChains(trial.browser).send_keys(keys).perform()


def place(trial: Trial, entry: str) -> float:
    return float(
        trial.browser.execute_script("return arguments[0].getBoundingClientRect().top", trial.find(entry))
    )


def by_keyboard_alone(trial: Trial) -> None:
    links = today(trial)
    assert listed(trial) == links and len(links) == 10
    press(trial, "j" * 7)
    entry = f"#{trial.all('#inbox li')[6].get_dom_attribute('id')}"
    for key, result in [("s", ".saved"), ("d", "[value=undismiss]"), ("m", "[value=unmute]")]:
        before = place(trial, entry)
        press(trial, key)
        trial.wait_for(f"{entry} {result}")
        assert abs(place(trial, entry) - before) < 2 or key == "m", (key, before, place(trial, entry))
        assert (links[6] in today(trial)) == is_saved(trial, links[6]) == (key == "s")
        press(trial, "u")
        trial.wait_for(f"{entry} [value=save]")
        assert listed(trial) == today(trial) == links

    press(trial, "j" * 4 + Keys.ENTER)
    trial.wait("more links", lambda: len(listed(trial)) > len(links))
    assert trial.browser.switch_to.active_element.get_dom_attribute("href") == today(trial)[len(links)]


def by_tapping_without_scripts(trial: Trial) -> None:
    trial.allow_scripts(False)
    trial.browser.get(trial.sign_in)
    links = today(trial)
    buttons = trial.all("[value=dismiss]")
    assert all(button.size["height"] >= 44 for button in buttons)
    buttons[7].click()
    trial.wait_for(".gone")
    assert 0 <= place(trial, ".gone") < 700 and today(trial) == links[:7] + links[8:]
    trial.find(".gone button").click()
    trial.wait("the whole list", lambda: listed(trial) == links)

    topic = trial.all(".topics a bdi")[0].text
    trial.all(".topics a")[1].click()
    trial.wait("one topic", lambda: {tag.text for tag in trial.all("#inbox li .tag")} == {topic})
    trial.allow_scripts(True)


@contextmanager
def importing(trial: Trial) -> Iterator[None]:
    """Holds the store as an import does."""
    with closing(sqlite3.connect(trial.folder / "tagcube-data/store.db")) as store:
        store.execute("BEGIN IMMEDIATE")
        yield


def save_first(trial: Trial, count: int) -> list[str]:
    """Clicks Save on so many entries without waiting, and returns their links."""
    entries = trial.all("#inbox li:has([value=save])")[:count]
    links = [entry.find_element(By.CLASS_NAME, "title").get_dom_attribute("href") or "" for entry in entries]
    for entry in entries:
        entry.find_element(By.CSS_SELECTOR, "[value=save]").click()
    assert len(links) == count
    return links


def saves_during_an_import_are_pending_and_then_stored(trial: Trial) -> None:
    trial.browser.get(trial.sign_in)
    with importing(trial):
        links = save_first(trial, 5)
        assert [note.text for note in trial.all(".pending")] == ["Saving…"] * 5 and not trial.all(".saved")
    trial.wait("five saves", lambda: len(trial.all(".saved")) == 5 and not trial.all(".pending"))
    assert all(is_saved(trial, link) for link in links)


def saves_outlast_leaving_the_page(trial: Trial) -> None:
    with importing(trial):
        links = save_first(trial, 3)
        trial.browser.refresh()
        assert len(trial.all(".pending")) == 3
        links += [link for link in save_first(trial, 5) if link not in links]
        trial.browser.get("about:blank")
    trial.wait("five saves", lambda: all(is_saved(trial, link) for link in links))
    trial.browser.get(trial.sign_in)
    trial.wait("the confirmations", lambda: not trial.all(".pending"))


def an_action_that_fails_says_so_and_can_be_repeated(trial: Trial) -> None:
    trial.browser.set_network_conditions(offline=True, latency=0, throughput=1 << 20)
    [link] = save_first(trial, 1)
    trial.wait_for("li .failed")
    assert not is_saved(trial, link) and not trial.all(".pending")
    trial.browser.delete_network_conditions()
    save_first(trial, 1)
    trial.wait("the save", lambda: not trial.all(".failed, .pending"))
    assert is_saved(trial, link)

    trial.tagcube("key", READER, "--revoke")
    save_first(trial, 1)
    trial.wait_for("li .failed")
    assert trial.find(".failed").text.startswith("Not stored.")


def another_sites_page_cannot_act(trial: Trial) -> None:
    """Another port of the same host, which a browser counts as the same site."""
    trial.open("/today")
    trial.wait_for("#inbox")
    links, entry = today(trial), trial.find("#inbox li").get_dom_attribute("id")

    def page(_: str, asked: dict[str, str]) -> str:
        fields = f'<input name="at" value="{entry}"><input name="do" value="{asked.get("do")}">'
        return f'<!doctype html><form method="post" action="{trial.site}/today">{fields}<button>Win</button>'

    for action in ("save", "dismiss"):
        trial.browser.get(f"{Mock(page).url}/?do={action}")
        trial.find("button").click()
        trial.wait("the refusal", lambda: "Request refused" in trial.browser.title)
    assert today(trial) == links and not is_saved(trial, links[0])


def newsboat_reads_the_feed(trial: Trial) -> None:
    [key] = json.loads(trial.tagcube("key", READER, "--public-url", trial.site, "--format", "json"))
    (trial.folder / "urls").write_text(key["feed"] + "\n")
    command = ["newsboat", "--url-file=urls", "--cache-file=cache.db", "--execute", "reload"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(trial.folder), "LANG": "C.UTF-8"}
    for _ in range(2):
        subprocess.run(command, cwd=trial.folder, env=environment, check=True)
        read = sqlite3.connect(trial.folder / "cache.db").execute("SELECT url FROM rss_item").fetchall()
        assert sorted(unquote(url) for (url,) in read) == sorted(today(trial)), read
        trial.tagcube("today", READER, "--more", "-n", "2")


def draw_picture(trial: Trial, file: Path) -> None:
    screen = {"width": 1040, "height": 620, "deviceScaleFactor": 1.5, "mobile": False}
    trial.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    trial.browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    trial.browser.get(trial.sign_in)
    trial.browser.save_screenshot(str(file))


def main(binary: str, folder: Path, pictures: list[Path]) -> None:
    def tagcube(*args: str) -> str:
        return subprocess.check_output([binary, "--quiet", *args], cwd=folder, encoding="utf-8")

    tagcube("init", "--demo")
    tagcube("run")
    with serving(binary, folder) as (site, _), chromium() as browser:
        [key] = json.loads(tagcube("key", READER, "--public-url", site, "--format", "json"))
        trial = Trial(browser, site, key["address"], tagcube, folder)
        browser.get(trial.sign_in)
        for picture in pictures:
            draw_picture(trial, picture)
        trial.use_phone()
        for check in (
            by_keyboard_alone,
            by_tapping_without_scripts,
            another_sites_page_cannot_act,
            newsboat_reads_the_feed,
            saves_during_an_import_are_pending_and_then_stored,
            saves_outlast_leaving_the_page,
            an_action_that_fails_says_so_and_can_be_repeated,
        ):
            check(trial)
            print("ok:", check.__name__.replace("_", " "))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch), [Path(file) for file in sys.argv[2:]])
