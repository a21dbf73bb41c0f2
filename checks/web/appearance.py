"""Every page is accessible and fits a phone, in light and in dark colours."""

import os
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from selenium.webdriver import Keys

from web.forms import MISTAKES, TEXT_FIELD
from web.routes import pages
from web.store import MARKUP
from web.trial import PHONE_HEIGHT, PHONE_WIDTH, Trial

RUN_AXE = """;
    const done = arguments[0], rules = { "target-size": { enabled: innerWidth < 800 } };
    const options = { rules, resultTypes: ["violations"], preload: false };
    window.axe.run(options).then(({ violations }) => done(violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html} ${nodes[0].failureSummary}`)));"""

# Controls must be 44 px high, navigation 36 px, and other links 24 px unless they are words in a sentence.
SMALL_TARGETS = """
    const tooLow = (selector, least) => [...document.querySelectorAll(selector)]
        .filter((target) => target.checkVisibility() && target.getBoundingClientRect().height < least - 0.5);
    const links = tooLow("a[href]:not(.skip, svg a)", 24)
        .filter((link) => !link.closest("p:not(.facts), .quiet"));
    const controls = [...tooLow("main :is(button, select, input)", 44), ...tooLow("nav a, button", 36)];
    return [...controls, ...links].map((target) => target.outerHTML);"""

# A label must end 3 px before its button's edge. A button that is styled as a link has no padding, so its
# label may reach the edge, give or take half a pixel of rounding.
OVERFLOWING_BUTTONS = """
    return [...document.querySelectorAll("button")].filter((button) => {
        const label = new Range(), style = getComputedStyle(button);
        label.selectNodeContents(button);
        const room = button.getBoundingClientRect().right - label.getBoundingClientRect().right;
        const isTooWide = room < Math.min(3, parseFloat(style.paddingRight) - 0.5);
        return button.checkVisibility() && style.textOverflow !== "ellipsis" && isTooWide;
    }).map((button) => button.outerHTML);"""


def visit_every_page(trial: Trial) -> Iterator[str]:
    """Opens each page, and the states that look different. Yields a name for each."""
    trial.sign_out()
    for path in [
        "/",
        "/today",
        "/user/nobody",
        "/recommend?upload=gone",
        f"/recommend?tags={trial.store.tag}x",
    ]:
        trial.open(path)
        yield f"visitor {path}"
    trial.sign_in()
    trial.press("jdjs")
    trial.wait("two actions", lambda: not trial.all(".pending"))
    yield "/today after actions"
    trial.press("uku")
    trial.wait("two actions", lambda: not trial.all(".pending"))
    more = [f"/tag/{trial.store.tag}?for={trial.store.reader}&page=2", "/user/stranger", trial.upload()]
    for path in [*pages(trial, True), "/save", *more]:
        trial.open(path)
        yield path
    trial.open("/follows")
    with trial.loading():
        trial.find(TEXT_FIELD).send_keys(MISTAKES["/follows"], Keys.ENTER)
    yield "/follows with a mistake"


def faults_found_by_axe(trial: Trial) -> list[str]:
    return list(trial.browser.execute_async_script(Path(os.environ["AXE_CORE"]).read_text() + RUN_AXE))


def axe_finds_no_serious_fault_on_a_wide_screen(trial: Trial) -> None:
    faults = [f"{page}: {fault}" for page in visit_every_page(trial) for fault in faults_found_by_axe(trial)]
    assert not faults, "\n".join(faults)


def save_whole_page(trial: Trial, file: Path) -> None:
    size = trial.browser.execute_cdp_cmd("Page.getLayoutMetrics", {})["cssContentSize"]
    options = {"captureBeyondViewport": True, "clip": {**size, "width": PHONE_WIDTH, "scale": 1}}
    file.write_bytes(b64decode(trial.browser.execute_cdp_cmd("Page.captureScreenshot", options)["data"]))


def faults_on_a_phone(trial: Trial, page: str, picture: str) -> list[str]:
    """The faults of the open page, in light and dark colours."""
    faults = []
    if (width := trial.run("return document.documentElement.scrollWidth")) > PHONE_WIDTH:
        faults.append(f"{page}: {width} px wide")
    faults += [f"{page}: too small: {target}" for target in trial.run(SMALL_TARGETS)[:3]]
    faults += [f"{page}: label too wide: {button}" for button in trial.run(OVERFLOWING_BUTTONS)[:3]]
    for scheme in ("light", "dark"):
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        with trial.emulating("setEmulatedMedia", media, {"features": []}):
            faults += [f"{page}, {scheme}: {fault}" for fault in faults_found_by_axe(trial)]
            if folder := os.environ.get("PICTURES"):
                save_whole_page(trial, Path(folder) / f"{scheme}-{picture}.png")
    return faults


def every_page_suits_a_phone_in_light_and_dark(trial: Trial) -> None:
    faults = []
    with trial.on_phone():
        for number, page in enumerate(visit_every_page(trial)):
            faults += faults_on_a_phone(trial, page, f"{number:02}")
    assert not faults, "\n".join(faults)


def a_link_s_savers_and_notes_come_first_on_a_phone(trial: Trial) -> None:
    with trial.on_phone():
        trial.open(f"/link?name={quote(trial.store.link, safe='')}")
        assert trial.top(".saves") < PHONE_HEIGHT and trial.find(".note").size["width"] > 0.8 * PHONE_WIDTH


def markup_stays_text(trial: Trial) -> None:
    trial.open("/search?q=quokka")
    assert trial.find(".title").text == MARKUP
    assert not trial.all("main img, main b")


def the_browser_complained_of_nothing(trial: Trial) -> None:
    """A script's error, a missing file and a breach of the security policy all end up in Chromium's log."""
    entries = trial.browser.execute("getLog", {"type": "browser"})["value"]
    # The checks cause failed requests for pages on purpose.
    entries = [entry for entry in entries if entry["source"] != "network" or "404" in entry["message"]]
    entries = [entry for entry in entries if entry["source"] != "network" or "/assets/" in entry["message"]]
    assert not entries, entries
