#!/usr/bin/env bash
# The pages work in a real browser, and a standard parser reads the feeds.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian chromium chromium-driver
need_python selenium feedparser

python3 checks/browser.py "$TAGCUBE"
