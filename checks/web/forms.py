"""A form that changes something keeps what was typed when it fails, and never has to be sent again."""

from selenium.webdriver import Keys

from web.proxy import FAULTS
from web.routes import pages
from web.trial import Trial

TEXT_FIELD = "main form[method=post] input:not([type])"
MISTAKES = {"/follows": "ftp://a.example/", "/interests": ",", "/mutes": "reddit"}


def a_failing_connection_leaves_the_page_and_what_was_typed(trial: Trial) -> None:
    trial.sign_in()
    tried = set()
    for path in pages(trial, True):
        trial.open(path)
        for field in trial.all(TEXT_FIELD):
            field.send_keys("typed")
            for fault in FAULTS:
                with trial.proxy.failing(fault):
                    field.send_keys(Keys.ENTER)
                    trial.wait_for("form .failed")
                assert field.get_property("value") == "typed" and "Try again" in trial.find(".failed").text
            tried.add(path)
    assert tried >= MISTAKES.keys()

    trial.open("/")
    with trial.proxy.failing(502):
        trial.find("#export").send_keys(str(trial.store.export))
        trial.wait_for(".drop .failed")
    trial.click(".drop button")
    assert trial.all("#picks .title")


def a_mistake_comes_back_beside_what_was_typed(trial: Trial) -> None:
    trial.sign_in()
    for path, typed in MISTAKES.items():
        trial.open(path)
        if path == "/mutes":
            trial.find("select").send_keys("site")
        with trial.loading():
            trial.find(TEXT_FIELD).send_keys(typed, Keys.ENTER)
        for _ in range(2):
            trial.wait("the focus", lambda: trial.browser.switch_to.active_element == trial.find(TEXT_FIELD))
            assert trial.find(TEXT_FIELD).get_property("value") == typed
            assert 0 < trial.top("#mistake") - trial.top(TEXT_FIELD) < 70
            trial.reload()


def mistakes_come_back_without_scripts(trial: Trial) -> None:
    trial.sign_in()
    with trial.without_scripts():
        trial.click("header [href$='/follows']")
        with trial.loading():
            trial.find(TEXT_FIELD).send_keys(MISTAKES["/follows"], Keys.ENTER)
        trial.reload()
        assert trial.find(TEXT_FIELD).get_property("value") == MISTAKES["/follows"] and trial.all("#mistake")


def undoing_keeps_the_place_in_a_long_list(trial: Trial) -> None:
    trial.sign_in()
    trial.open("/mutes")
    trial.find("select").send_keys("site")
    with trial.loading():
        trial.find(TEXT_FIELD).send_keys(
            ",".join(f"zz{number:02}.example" for number in range(20)), Keys.ENTER
        )
    assert trial.find(TEXT_FIELD).get_property("value") == ""
    for _ in range(2):
        row = "#muted li:nth-child(17)"
        following = trial.find("#muted li:nth-child(18) bdi").text
        trial.click(f"{row} button")
        trial.wait(
            "the next row", lambda: trial.run("return document.activeElement.closest('li')") is not None
        )
        assert (
            trial.run("return document.activeElement.closest('li').querySelector('bdi').textContent")
            == following
        )
        assert 0 <= trial.top(row) < trial.run("return innerHeight")
