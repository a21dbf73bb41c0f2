"""Headless Chromium and Firefox, set up so that they contact nothing but loopback."""

import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

from loopback import Mock
from selenium.webdriver import Chrome, ChromeOptions, ChromeService, Firefox, FirefoxOptions, FirefoxService

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1100,800",
]

FIREFOX_PREFERENCES: dict[str, str | int | bool] = {
    "network.proxy.type": 1,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.dns.forceResolve": "127.0.0.1",
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on PATH")


def dead_end() -> str:
    """A proxy that answers every request with an error. Browsers do not use a proxy for loopback."""
    return Mock(lambda *_: None).url


def chromium(data_folder: Path | None = None) -> Chrome:
    """Without a folder for its profiles, it uses a temporary one."""
    options = ChromeOptions()
    options.binary_location = program("chromium")
    # Chromium does not start as root with its sandbox on.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*CHROMIUM_FLAGS, f"--proxy-server={dead_end()}"] + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    if data_folder:
        options.add_argument(f"--user-data-dir={data_folder}")
    return Chrome(options, ChromeService(program("chromedriver")))


def firefox(profile: Path | None = None) -> Firefox:
    """With a profile's folder, it runs in that folder, and scripts may use Firefox's internal APIs."""
    options, port = FirefoxOptions(), urlsplit(dead_end()).port or 0
    options.binary_location = program("firefox-esr")
    for flag in ("--headless", "--width=1100", "--height=800"):
        options.add_argument(flag)
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    for scheme in ("http", "ssl"):
        options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
        options.set_preference(f"network.proxy.{scheme}_port", port)
    for flag in ["-profile", str(profile)] if profile else []:
        options.add_argument(flag)
    access = ["--allow-system-access"] if profile else []
    return Firefox(options, FirefoxService(program("geckodriver"), service_args=access))
