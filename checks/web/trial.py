"""What a check works with: a browser, the server behind a proxy, and the command line on the same data."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Chrome, Firefox
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from web.proxy import Proxy
from web.store import Store

PHONE_WIDTH, PHONE_HEIGHT = 360, 700


def parameters(address: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(address).query))


@dataclass
class Trial:
    browser: Chrome | Firefox
    proxy: Proxy
    store: Store
    # The path that `serve` printed, which signs `me` in.
    sign_in_as_me: str

    @property
    def site(self) -> str:
        return self.proxy.url

    def run(self, script: str, *args: Any) -> Any:
        return self.browser.execute_script(script, *args)

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def attributes(self, selector: str, name: str) -> list[str]:
        script = (
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.getAttribute(arguments[1]))"
        )
        return list(self.run(script, selector, name))

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def top(self, selector: str) -> float:
        """How far below the top of the window an element is."""
        return float(self.run("return arguments[0].getBoundingClientRect().top", self.find(selector)))

    def wait(self, what: str, holds: Callable[[], bool]) -> None:
        patient = WebDriverWait(self.browser, 60, 0.03, [WebDriverException])
        patient.until(lambda _: holds(), f"waited in vain for {what}")

    def wait_for(self, selector: str) -> None:
        self.wait(selector, lambda: bool(self.all(selector)))

    def wait_for_taps(self) -> None:
        """Waits out the moment after loading or after an action in which a page ignores taps."""
        self.wait("the page to accept taps", lambda: self.run("return document.getAnimations().length === 0"))

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Waits for the page that the block causes to load."""
        mark = uuid.uuid4().hex
        self.run("document.documentElement.dataset.left = arguments[0]", mark)
        yield
        # Firefox passes through about:blank, and its own error page never completes.
        script = """const { documentElement: page, documentURI: address, readyState } = document;
            const isLoaded = /^about:/.test(address) ? /neterror/.test(address) : readyState === "complete";
            return page.dataset.left !== arguments[0] && !page.hidden && isLoaded;"""
        self.wait("the next page", lambda: self.run(script, mark))

    def open(self, path: str) -> None:
        with self.loading():
            self.browser.get(self.site + path)

    def tap(self, selector: str) -> None:
        """Clicks something as soon as the page accepts taps."""
        self.wait_for_taps()
        self.find(selector).click()

    def click(self, selector: str) -> None:
        """Clicks something that leads to another page."""
        with self.loading():
            self.tap(selector)

    def back(self) -> None:
        with self.loading():
            self.browser.back()

    def reload(self) -> None:
        with self.loading():
            self.browser.refresh()

    def sign_in(self) -> None:
        """Signs the store's reader in, which leads to their daily links."""
        [key] = self.store.rows("key", self.store.reader)
        self.open(f"/sign-in?key={key['key']}")

    def sign_out(self) -> None:
        self.open("/")
        if self.all(".sign-out"):
            self.click(".sign-out button")

    def upload(self) -> str:
        """Uploads the store's export, and returns the path of the result."""
        self.open("/")
        with self.loading():
            self.find("#export").send_keys(str(self.store.export))
        return "/recommend?" + urlsplit(self.browser.current_url).query

    @contextmanager
    def emulating(self, command: str, during: dict[str, Any], after: dict[str, Any]) -> Iterator[None]:
        """Only Chromium can emulate."""
        self.browser.execute_cdp_cmd(f"Emulation.{command}", during)
        try:
            yield
        finally:
            self.browser.execute_cdp_cmd(f"Emulation.{command}", after)

    @contextmanager
    def on_phone(self) -> Iterator[None]:
        screen = {"width": PHONE_WIDTH, "height": PHONE_HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        with self.emulating("setDeviceMetricsOverride", screen, {**screen, "width": 0, "height": 0}):
            yield

    @contextmanager
    def without_scripts(self) -> Iterator[None]:
        with self.emulating("setScriptExecutionDisabled", {"value": True}, {"value": False}):
            yield
