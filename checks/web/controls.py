"""The address describes what is shown, whichever control was used and however the page was reached."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from loopback import Mock
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from web.proxy import FAULTS
from web.routes import pages
from web.trial import Trial, parameters

OTHER_SITE = Mock(lambda *_: "<!doctype html><title>Elsewhere</title>")

CONTROLS = "main form:not([method=post]) :is(select, input:not([type=hidden])), #q:not([value=''])"
TITLES = "main a.title[href^=http]"

# No control is about `other`, so all must keep it. A short list has a second page.
KEPT = {"n": "4", "other": "kept"}


def shown(trial: Trial) -> dict[str, Any]:
    script = """const all = (selector) => [...document.querySelectorAll(selector)];
        return {
            address: location.pathname + location.search,
            heading: document.title,
            titles: all(":is(#list, #inbox) .title").map((title) => title.textContent),
            controls: Object.fromEntries(all(arguments[0]).map((control) => [control.name, control.value])),
            feed: all("link[rel=alternate]")[0]?.href ?? "",
        };"""
    return dict(trial.run(script, CONTROLS))


def assert_shows(trial: Trial, expected: dict[str, Any]) -> None:
    assert shown(trial) == expected, (shown(trial), expected)


def change(trial: Trial, name: str) -> str:
    """Gives a control another value, as a user would, and returns that."""
    trial.wait_for_taps()
    [control] = [control for control in trial.all(CONTROLS) if control.get_dom_attribute("name") == name]
    if control.tag_name == "select":
        [option for option in Select(control).options if not option.is_selected()][-1].click()
    elif control.get_dom_attribute("type") == "range":
        control.send_keys(Keys.END)
    elif control.get_dom_attribute("type") in ("checkbox", "radio"):
        control.click()
    else:
        control.clear()
        control.send_keys(
            trial.run("return arguments[0].list?.options[0].value", control) or trial.store.other_tag
        )
    return str(control.get_property("value"))


def send(trial: Trial, name: str) -> None:
    buttons = trial.all(f"main form:has([name={name}]:not([type=hidden])) button")
    buttons[0].click() if buttons else trial.press(Keys.ENTER)


def turn_open_and_return(trial: Trial) -> bool:
    """Turns the page, opens a link, goes Back and reloads. Returns whether there was a next page."""
    first = last = shown(trial)
    has_next = bool(trial.all("[aria-label=Pages] [rel=next]"))
    if has_next:
        with trial.loading():
            trial.run("document.activeElement.blur()")
            trial.press("n")
        last = shown(trial)
        before, after = parameters(first["address"]), parameters(last["address"])
        assert after.items() >= before.items() and len(after) == len(before) + 1, (before, after)
        assert (last["controls"], last["feed"]) == (first["controls"], first["feed"]), (first, last)
        assert last["titles"] != first["titles"] or not first["titles"], last
        trial.wait("the focus on the first entry", lambda: has_focus(trial, "#list li:first-child *"))
    if trial.all(TITLES):
        link = trial.all(TITLES)[:3][-1]
        title = link.text
        trial.run("arguments[0].href = arguments[1]", link, OTHER_SITE.url)
        trial.wait_for_taps()
        with trial.loading():
            link.click()
        assert trial.browser.title == "Elsewhere"
        trial.back()
        assert_shows(trial, last)
        trial.wait(
            "the focus on the opened link", lambda: trial.browser.switch_to.active_element.text == title
        )
    trial.reload()
    assert_shows(trial, last)
    if has_next:
        trial.back()
        assert_shows(trial, first)
    return has_next


def has_focus(trial: Trial, selector: str) -> bool:
    return bool(trial.run("return document.activeElement.matches(arguments[0])", selector))


def use_every_control(trial: Trial, path: str) -> set[str]:
    """Returns the names of the controls after which the page could be turned."""
    path += ("&" if "?" in path else "?") + "&".join(map("=".join, KEPT.items()))
    trial.open(path)
    start, turned = shown(trial), set()
    links = [
        link for link in trial.attributes("main a[href]:not(.tag, .cloud a)", "href") if urlsplit(link).query
    ]
    for link in (link for link in links if urlsplit(link).path == urlsplit(start["address"]).path):
        is_other_page = parameters(link).get("name") != parameters(path).get("name")
        assert is_other_page or parameters(link).items() >= KEPT.items(), f"{link} on {path} drops parameters"
    if not start["controls"]:
        turn_open_and_return(trial)
    for name in start["controls"]:
        value = change(trial, name)
        with trial.loading():
            send(trial, name)
        page = shown(trial)
        asked, feed = parameters(page["address"]), parameters(page["feed"])
        assert asked.items() >= {**KEPT, name: value}.items() and page["controls"][name] == value, page
        # Typing tags asks for another list than the upload's.
        assert asked.keys() >= parameters(path).keys() - {"upload" * (name == "tags")}, page
        assert not page["feed"] or all(
            feed.get(key) == asked.get(key) for key in ("since", "about", "ranker")
        )
        turned |= {name} if turn_open_and_return(trial) else set()
        trial.back()
        # A form that leads to another page describes nothing on this one, so it may keep what was typed.
        is_control = urlsplit(page["address"]).path == urlsplit(start["address"]).path
        assert_shows(trial, start if is_control else {**start, "controls": shown(trial)["controls"]})
    return turned


def every_control_works(trial: Trial, is_signed_in: bool) -> None:
    paths = [*pages(trial, is_signed_in), trial.upload()]
    turned = {name for path in paths for name in use_every_control(trial, path)}
    assert turned >= {"ranker", "since", "about", "tag_weight", "tags", "for", "q"}, turned


def controls_keep_the_place_when_signed_out(trial: Trial) -> None:
    trial.sign_out()
    every_control_works(trial, False)


def controls_keep_the_place_when_signed_in_over_a_slow_connection(trial: Trial) -> None:
    trial.sign_in()
    with trial.proxy.slow(0.1):
        every_control_works(trial, True)
    trial.open("/today")
    trial.click(".topics a:nth-child(2)")
    turn_open_and_return(trial)


def choices_survive_turning_the_page_before_they_have_arrived(trial: Trial) -> None:
    trial.sign_out()
    trial.open(f"/user/{trial.store.reader}?n=4")
    chosen = {name: change(trial, name) for name in ("since", "about")}
    with trial.proxy.slow(1), trial.loading():
        show, turn = trial.find("#settings button"), trial.find("[rel=next]")
        trial.run(
            "setTimeout(() => arguments[1].click(), 200); setTimeout(() => arguments[0].click())", show, turn
        )
    assert shown(trial)["controls"].items() >= chosen.items()
    assert parameters(trial.browser.current_url).items() >= chosen.items()


def what_is_typed_while_a_page_loads_is_kept(trial: Trial) -> None:
    trial.open(f"/user/{trial.store.reader}")
    period = change(trial, "since")
    # A driver waits for a page that is loading, so the page itself has to do the typing.
    script = """const [show, about] = arguments;
        setTimeout(() => show.click());
        setTimeout(() => { about.focus(); document.execCommand("insertText", false, "typed"); }, 200);"""
    with trial.proxy.slow(1), trial.loading():
        trial.run(script, trial.find("#settings button"), trial.find("#about"))
    trial.wait("the typed text", lambda: shown(trial)["controls"]["about"] == "typed")
    assert parameters(trial.browser.current_url)["since"] == period and has_focus(trial, "#about")


def choices_and_the_list_survive_a_failing_connection(trial: Trial) -> None:
    for arrive in (trial.sign_out, trial.sign_in):
        arrive()
        paths = [f"/user/{trial.store.reader}", f"/tag/{trial.store.tag}", trial.upload()]
        for path, fault in zip(paths, FAULTS, strict=True):
            trial.open(path)
            start = shown(trial)
            names = trial.attributes("main form[action*='#'] :is(select, input:not([type=hidden]))", "name")
            chosen = {name: change(trial, name) for name in names}
            # Firefox's driver reports the browser's own error page as an error.
            with trial.proxy.failing(fault), trial.loading(), suppress(WebDriverException):
                send(trial, names[0])
            assert not trial.all("#picks, #list")
            trial.reload()
            assert shown(trial)["controls"][names[-1]] == chosen[names[-1]]
            turn_open_and_return(trial)
            trial.back()
            assert_shows(trial, start)


def lists_are_those_of_the_command_line(trial: Trial) -> None:
    store = trial.store

    def assert_lists(*args: str) -> None:
        rows = store.rows("recommend", *args, "-n", "15")
        assert trial.attributes("#picks .title", "href") == [row["link"] for row in rows], args

    trial.sign_out()
    trial.open(f"/user/{store.reader}")
    trial.find("#tag_weight").send_keys(Keys.END)
    Select(trial.find("#since")).select_by_value("1mo")
    trial.click("#settings button")
    assert_lists(store.reader, "--ranker", "uthu:tag_weight=1", "--since", "1mo")
    Select(trial.find("#ranker")).select_by_value("uth")
    trial.click("#settings button")
    assert_lists(store.reader, "--ranker", "uth", "--since", "1mo")
    trial.upload()
    Select(trial.find("#since")).select_by_value("7d")
    trial.click("#settings button")
    assert_lists("--like", str(store.export), "--since", "7d")


def choosing_a_person_stays_on_the_page_of_a_tag_s_links(trial: Trial) -> None:
    trial.open(f"/tag/{trial.store.tag}?n=4&page=2")
    titles = shown(trial)["titles"]
    trial.click("#related .quiet a")
    assert shown(trial)["titles"] == titles and shown(trial)["controls"]["for"]
    with trial.loading():
        trial.find("#for").send_keys("x", Keys.ENTER)
    assert shown(trial)["titles"] == titles


def results_are_reached_and_opened_with_few_keys(trial: Trial) -> None:
    trial.open("/")
    with trial.loading():
        trial.press("/", trial.store.tag, Keys.ENTER)
    trial.wait("the focus on the first result", lambda: has_focus(trial, "#list li:first-child .title"))
    trial.press(Keys.DOWN, "jjk")
    assert has_focus(trial, "#list li:nth-child(3) .title")
    title = trial.browser.switch_to.active_element.text
    with trial.loading():
        trial.press("i")
    assert trial.find("h1").text == f"link {title}"

    trial.open(trial.upload() + "&n=2")
    with trial.loading():
        trial.press("jjj")
    assert trial.find(".pager small").text == "page 2"


def controls_work_without_scripts(trial: Trial) -> None:
    trial.sign_out()
    with trial.without_scripts():
        trial.open("/")
        trial.find("#export").send_keys(str(trial.store.export))
        trial.click(".drop button")
        value = change(trial, "since")
        trial.click("#settings button")
        trial.click("[rel=next]")
        page = shown(trial)
        trial.reload()
        assert_shows(trial, page)
        assert page["controls"]["since"] == value and len(page["titles"]) == 15
