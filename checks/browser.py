"""Drives `tagcube serve` and `tagcube start` in headless Chromium and Firefox. The checks are in web/.

AXE_CORE must name axe-core's axe.min.js. .ci/steps/browser.sh installs what is needed.
If PICTURES names a folder, a screenshot of every page at a phone's width is left in it.
"""

import argparse
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from selenium.webdriver import Chrome, Firefox
from web import appearance, controls, feeds, forms, morning, saving, sessions, setup
from web.browsers import chromium, firefox
from web.proxy import Proxy
from web.store import Store
from web.trial import Trial

BROWSERS: dict[str, Callable[[], Chrome | Firefox]] = {"chromium": chromium, "firefox": firefox}
BOTH, CHROMIUM, FIREFOX = "chromium firefox", "chromium", "firefox"

# The checks that leave the reader's list as it was come first.
# Only Chromium can emulate a phone or turn scripts off.
CHECKS: list[tuple[Callable[[Trial], None], str]] = [
    (feeds.a_feed_parser_reads_the_feeds, FIREFOX),
    (controls.lists_are_those_of_the_command_line, BOTH),
    (controls.controls_keep_the_place_when_signed_out, BOTH),
    (controls.controls_keep_the_place_when_signed_in_over_a_slow_connection, BOTH),
    (controls.choices_survive_turning_the_page_before_they_have_arrived, BOTH),
    (controls.what_is_typed_while_a_page_loads_is_kept, BOTH),
    (controls.choices_and_the_list_survive_a_failing_connection, BOTH),
    (controls.choosing_a_person_stays_on_the_page_of_a_tag_s_links, BOTH),
    (controls.results_are_reached_and_opened_with_few_keys, BOTH),
    (controls.controls_work_without_scripts, CHROMIUM),
    (appearance.axe_finds_no_serious_fault_on_a_wide_screen, FIREFOX),
    (appearance.every_page_suits_a_phone_in_light_and_dark, CHROMIUM),
    (appearance.a_link_s_savers_and_notes_come_first_on_a_phone, CHROMIUM),
    (appearance.markup_stays_text, BOTH),
    (sessions.sign_in_and_out, BOTH),
    (sessions.a_server_on_another_port_gets_nothing_that_opens_the_account, BOTH),
    (sessions.plain_and_foreign_addresses_lead_into_the_session, BOTH),
    (sessions.signing_out_hides_an_upload_s_result, BOTH),
    (morning.by_tapping_without_scripts, CHROMIUM),
    (morning.a_double_tap_acts_once, BOTH),
    (morning.a_page_ignores_taps_from_its_first_frame, CHROMIUM),
    (morning.another_sites_page_cannot_act, BOTH),
    (morning.by_keyboard_alone, BOTH),
    (feeds.newsboat_reads_the_daily_feed, FIREFOX),
    (morning.saves_during_an_import_are_pending_and_then_stored, BOTH),
    (morning.saves_outlast_leaving_the_page, BOTH),
    (morning.an_action_that_fails_says_so_and_can_be_repeated, BOTH),
    (forms.a_failing_connection_leaves_the_page_and_what_was_typed, BOTH),
    (forms.a_mistake_comes_back_beside_what_was_typed, BOTH),
    (forms.mistakes_come_back_without_scripts, CHROMIUM),
    (forms.undoing_keeps_the_place_in_a_long_list, BOTH),
    (saving.a_link_of_the_day_is_saved_with_tags_and_a_note, BOTH),
    (saving.the_bookmarklet_opens_the_form_from_another_site, BOTH),
    (saving.the_pages_can_be_installed, CHROMIUM),
    (setup.from_a_browser_s_bookmarks_and_then_new_ones, CHROMIUM),
    (setup.from_typed_interests_alone_and_without_scripts, CHROMIUM),
    (setup.its_pages_suit_a_phone_in_light_and_dark, CHROMIUM),
    (appearance.the_browser_complained_of_nothing, CHROMIUM),
]


def passes(name: str, filled: Store, only: list[str]) -> bool:
    """Runs one browser's checks, on its own copy of the store."""
    store = replace(filled, folder=shutil.copytree(filled.folder, filled.folder.with_name(name)))
    has_passed = True
    with store.serving() as (site, sign_in), BROWSERS[name]() as browser:
        trial = Trial(browser, Proxy(site), store, sign_in)
        for check, browsers in CHECKS:
            title, start = f"{name}: {check.__module__}.{check.__name__}", time.monotonic()
            if name not in browsers or not any(word in title for word in only):
                continue
            try:
                check(trial)
                print(f"ok in {time.monotonic() - start:.0f} s, {title}", flush=True)
            except Exception:
                print(f"FAILED at {browser.current_url}, {title}\n{traceback.format_exc()}", flush=True)
                has_passed = False
    return has_passed


def draw_picture(store: Store, file: Path) -> None:
    with store.serving() as (site, sign_in), chromium() as browser:
        screen = {"width": 1040, "height": 620, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        Trial(browser, Proxy(site), replace(store, reader="alice"), sign_in).sign_in()
        browser.save_screenshot(str(file))


def main(folder: Path) -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tagcube", type=Path)
    parser.add_argument("--data", type=Path, help="the folder of real data sets; without it the demo is used")
    parser.add_argument("--only", nargs="+", default=[""], help="run the checks whose name has one of these")
    parser.add_argument("--picture", type=Path, help="only draw the README's picture, from the demo")
    args = parser.parse_args()
    store = Store(str(args.tagcube.resolve()), folder / "filled")
    store.folder.mkdir()
    store.fill(None if args.picture else args.data)
    if args.picture:
        draw_picture(store, args.picture)
        return True
    with ThreadPoolExecutor() as pool:
        return all(list(pool.map(lambda name: passes(name, store, args.only), BROWSERS)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
