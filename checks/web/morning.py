"""A reader's morning: saving, dismissing and muting the day's links."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from loopback import Mock
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from web.proxy import FAULTS
from web.trial import PHONE_HEIGHT, Trial


def offered(action: str) -> str:
    return f":not([hidden]) > [value={action}]"


def today(trial: Trial) -> list[str]:
    return [row["link"] for row in trial.store.rows("today", trial.store.reader)]


def listed(trial: Trial) -> list[str]:
    return trial.attributes("#inbox li .title", "href")


def is_saved(trial: Trial, link: str) -> bool:
    return link in trial.store.tagcube(
        "export", "--to", "csv", "--include-private", "--user", trial.store.reader
    )


def by_keyboard_alone(trial: Trial) -> None:
    trial.sign_in()
    links = today(trial)
    assert listed(trial) == links and len(links) == 10
    trial.press("j" * 7)
    entry = "#" + trial.attributes("#inbox li", "id")[6]
    for key, undo in [("s", "unsave"), ("d", "undismiss"), ("m", "unmute")]:
        before = trial.top(entry)
        for pressed, result in [(key, undo), ("u", "save")]:
            trial.press(pressed)
            trial.wait_for(f"{entry}:focus-within {offered(result)}")
            trial.wait("the focus", lambda: trial.run("return document.activeElement.matches('a, button')"))
            assert abs(trial.top(entry) - before) < 2 or key == "m", (key, before, trial.top(entry))
            assert (links[6] in today(trial)) == (pressed in "su") and is_saved(trial, links[6]) == (
                pressed == "s"
            )
        assert listed(trial) == today(trial) == links

    with trial.loading():
        trial.press("j" * 4 + Keys.ENTER)
    first_new = today(trial)[len(links)]
    trial.wait(
        "the focus", lambda: trial.run("return document.activeElement.getAttribute('href')") == first_new
    )


def by_tapping_without_scripts(trial: Trial) -> None:
    with trial.on_phone(), trial.without_scripts():
        trial.sign_in()
        links = today(trial)
        trial.click("#inbox li:nth-child(8) [value=dismiss]")
        assert 0 <= trial.top(".gone") < PHONE_HEIGHT and today(trial) == links[:7] + links[8:]
        trial.reload()
        trial.click(".gone button")
        assert listed(trial) == links

        topic = trial.find(".topics a bdi").text
        trial.click(".topics a:nth-child(2)")
        assert {tag.text for tag in trial.all("#inbox li .tag")} == {topic}


def a_double_tap_acts_once(trial: Trial) -> None:
    def tap_twice(action: str, result: str, pause: float) -> None:
        trial.wait_for_taps()
        button = trial.find(f"{entry} {offered(action)}")
        trial.run("arguments[0].scrollIntoView({block: 'center'})", button)
        # Firefox's driver fails if the page unloads under the second tap.
        with suppress(WebDriverException):
            ActionChains(trial.browser, 0).move_to_element(button).click().pause(pause).click().perform()
        trial.wait_for(f"{entry} {offered(result)}")
        trial.wait("the answers", lambda: not trial.all(".pending"))

    trial.sign_in()
    links, entry = today(trial), "#" + trial.attributes("#inbox li", "id")[2]
    for pause in (0.02, 0.2):
        following = trial.find(f"{entry} + li").rect["y"]
        tap_twice("dismiss", "undismiss", pause)
        assert (
            today(trial) == links[:2] + links[3:]
            and abs(trial.find(f"{entry} + li").rect["y"] - following) < 1
        )
        tap_twice("undismiss", "dismiss", pause)
        tap_twice("mute", "unmute", pause)
        assert len(trial.store.rows("mute", "--user", trial.store.reader)) == 1
        tap_twice("unmute", "mute", pause)
        assert today(trial) == links


def a_page_ignores_taps_from_its_first_frame(trial: Trial) -> None:
    """The second half of a double tap may reach the next page while that is still loading."""
    source = """(function look() {
        const button = document.querySelector("#inbox button");
        if (button) window.inFirstFrame = getComputedStyle(button).pointerEvents;
        else requestAnimationFrame(look);
    })()"""
    trial.sign_in()
    links = today(trial)
    script = trial.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
    try:
        with trial.proxy.stalling(1):
            for action in ("mute", "unmute"):
                trial.click(f"#inbox {offered(action)}")
                trial.wait("the first frame", lambda: trial.run("return Boolean(window.inFirstFrame)"))
                assert trial.run("return window.inFirstFrame") == "none", action
    finally:
        trial.browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)
    assert today(trial) == links


@contextmanager
def importing(trial: Trial) -> Iterator[None]:
    """Holds the store as an import does."""
    with closing(sqlite3.connect(trial.store.folder / "tagcube-data/store.db")) as store:
        store.execute("BEGIN IMMEDIATE")
        yield


def save_first(trial: Trial, count: int) -> list[str]:
    """Clicks Save on so many entries without waiting for an answer, and returns their links."""
    trial.wait_for_taps()
    entries = trial.all(f"#inbox li:has(form:not([aria-busy]) > {offered('save')})")[:count]
    links = [entry.find_element(By.CLASS_NAME, "title").get_dom_attribute("href") or "" for entry in entries]
    for entry in entries:
        entry.find_element(By.CSS_SELECTOR, "[value=save]").click()
    assert len(links) == count
    return links


def saves_during_an_import_are_pending_and_then_stored(trial: Trial) -> None:
    trial.sign_in()
    with importing(trial):
        links = save_first(trial, 4)
        assert [note.text for note in trial.all(".pending")] == ["Saving…"] * 4 and not trial.all(
            offered("unsave")
        )
    trial.wait("four saves", lambda: len(trial.all(offered("unsave"))) == 4 and not trial.all(".pending"))
    assert all(is_saved(trial, link) for link in links)


def saves_outlast_leaving_the_page(trial: Trial) -> None:
    with importing(trial):
        links = save_first(trial, 3)
        trial.reload()
        trial.wait("three pending saves", lambda: len(trial.all(".pending")) == 3)
        links += save_first(trial, 2)
        trial.open("/popular")
    trial.wait("five saves", lambda: all(is_saved(trial, link) for link in links))
    trial.open("/today")
    trial.wait("the confirmations", lambda: not trial.all(".pending"))


def an_action_that_fails_says_so_and_can_be_repeated(trial: Trial) -> None:
    links = listed(trial)
    for fault, reason in zip(FAULTS, ["error 502", "unavailable", "did not answer"], strict=True):
        with trial.proxy.failing(fault):
            [link] = save_first(trial, 1)
            trial.wait_for("li .failed")
        assert reason in trial.find(".failed").text and listed(trial) == links and not is_saved(trial, link)
    save_first(trial, 1)
    trial.wait("the save", lambda: not trial.all(".failed, .pending"))
    assert is_saved(trial, link)

    trial.store.tagcube("key", trial.store.reader, "--revoke")
    save_first(trial, 1)
    trial.wait_for("li .failed")
    assert "signed out" in trial.find(".failed").text


def another_sites_page_cannot_act(trial: Trial) -> None:
    """Another port of the same host, which a browser counts as the same site."""
    trial.sign_in()
    links, entry, address = today(trial), trial.attributes("#inbox li", "id")[0], trial.browser.current_url

    def page(_: str, asked: dict[str, str]) -> str:
        fields = f'<input name="at" value="{entry}"><input name="do" value="{asked.get("do")}">'
        return f'<!doctype html><form method="post" action="{address}">{fields}<button>Win</button>'

    for action in ("save", "dismiss"):
        trial.browser.get(f"{Mock(page).url}/?do={action}")
        trial.click("button")
        assert "Request refused" in trial.browser.title
    assert today(trial) == links and not is_saved(trial, links[0])
