"""Signing in and out, and what other servers on the same host can learn."""

import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

from loopback import Mock

from web.trial import Trial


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
        return bool(trial.all(".private"))

    trial.sign_out()
    assert not sees_private_post()
    [key] = trial.store.rows("key", "--public-url", trial.site)
    for address in (trial.site + trial.sign_in_as_me, key["address"]):
        trial.browser.get(address)
        assert re.fullmatch(rf"{trial.site}/session/\w+/today", trial.browser.current_url)
        assert trial.run("return document.cookie") == ""
        assert sees_private_post()
        path, cookie = urlsplit(trial.browser.current_url).path, cookie_header(trial)
        assert opens_account(trial, path, {"Cookie": cookie})
        trial.click(".sign-out button")
        assert not opens_account(trial, path, {"Cookie": cookie})
        trial.back()
        trial.wait("the page before", lambda: trial.browser.current_url.endswith("/posts/me"))
        assert not trial.all(".private")


def a_server_on_another_port_gets_nothing_that_opens_the_account(trial: Trial) -> None:
    """It records what the signed-in browser sends it, and that is then replayed to tagcube."""
    neighbour = Mock(
        lambda *_: f'<!doctype html><title>Neighbour</title><a href="{trial.site}/today">Back</a>'
    )
    trial.sign_in()
    own_path, own_cookie = urlsplit(trial.browser.current_url).path, cookie_header(trial)
    assert opens_account(trial, own_path, {"Cookie": own_cookie})

    # From a page of tagcube's first, as by a bookmark of that server.
    trial.run("location = arguments[0]", neighbour.url)
    trial.wait("the neighbour", lambda: trial.browser.title == "Neighbour")
    for path in ["/", "/today", "/sign-in", "/sign-out", "/session/", "/api/today"]:
        trial.browser.get(neighbour.url + path)
        assert trial.run("return document.cookie + localStorage.length") == "0"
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
    trial.sign_in()
    session = trial.browser.current_url.removesuffix("/today")
    for start in ("", "/session/" + "0" * 24):
        trial.open(f"{start}/popular?page=2#main")
        assert trial.browser.current_url == f"{session}/popular?page=2#main"


def signing_out_hides_an_upload_s_result(trial: Trial) -> None:
    trial.sign_in()
    result = trial.upload()
    trial.click(".sign-out button")
    trial.open(result)
    assert trial.find("h1").text == "This result has expired"
