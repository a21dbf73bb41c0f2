"""Saving with tags from the daily list and from any page, and installing the pages as an app."""

from urllib.parse import unquote

from loopback import Mock
from selenium.webdriver import Keys

from web.trial import Trial

ARTICLE = Mock(lambda *_: "<!doctype html><meta charset=utf-8><title>Kilns &amp; 100% <b>窯</b></title>")


def a_link_of_the_day_is_saved_with_tags_and_a_note(trial: Trial) -> None:
    trial.sign_in()
    entry = trial.attributes("#inbox li:has([data-after=save][hidden])", "id")[-1]
    trial.click(f"#{entry} [data-after]:not([hidden]) [aria-keyshortcuts=t]")
    suggested = trial.attributes(".choices input", "value")[0]
    trial.tap(".choices input")
    trial.find("#note").send_keys("For the weekend")
    with trial.loading():
        trial.find("#tags").send_keys("typed tag", Keys.ENTER)
    assert trial.browser.current_url.endswith(f"/today#{entry}")
    trial.click(f"#{entry} [data-after=save]:not([hidden]) [aria-keyshortcuts=t]")
    assert {suggested, "typed tag"} <= {tag.text for tag in trial.all(".known .tag")}
    assert "For the weekend" in trial.find(".known blockquote").text


def the_bookmarklet_opens_the_form_from_another_site(trial: Trial) -> None:
    trial.sign_in()
    trial.open("/save")
    [bookmarklet] = trial.attributes("#bookmarklet", "href")
    assert "/session/" not in bookmarklet and "key" not in bookmarklet
    article, first_tab = f"{ARTICLE.url}/a?b=c&d=%20#e", trial.browser.current_window_handle
    trial.browser.get(article)
    trial.run(unquote(bookmarklet.removeprefix("javascript:")))
    trial.wait("a new tab", lambda: len(trial.browser.window_handles) == 2)
    trial.browser.switch_to.window(next(tab for tab in trial.browser.window_handles if tab != first_tab))
    try:
        trial.wait_for("#page-title")
        assert trial.find("#page-title").get_property("value") == "Kilns & 100% <b>窯</b>"
        assert trial.attributes(".address a", "href") == [article] and not trial.all(".known")
        trial.click("main form button")
        assert "Saved" in trial.find("#done").text
        trial.click(".known button")
        assert not trial.all(".known")
    finally:
        trial.browser.close()
        trial.browser.switch_to.window(first_tab)


def the_pages_can_be_installed(trial: Trial) -> None:
    trial.sign_in()
    manifest = trial.browser.execute_cdp_cmd("Page.getAppManifest", {})
    assert not manifest["errors"] and manifest["manifest"]["startUrl"] == trial.browser.current_url, manifest
    errors = trial.browser.execute_cdp_cmd("Page.getInstallabilityErrors", {})["installabilityErrors"]
    assert not errors, errors
