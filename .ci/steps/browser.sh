#!/usr/bin/env bash
# The pages work in Chromium and Firefox, and a standard parser and a real reader read the feeds.
# The bookmarks that both browsers write are synced.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian chromium chromium-driver firefox-esr newsboat
need_python selenium feedparser

# Debian has no geckodriver. conda-forge's build saves compiling it.
driver="$PWD/target/geckodriver"
export PATH="$PATH:$driver/bin"
if ! command -v geckodriver >/dev/null; then
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$driver" --channel conda-forge geckodriver
    else
        cargo install --quiet --locked --root "$driver" geckodriver
    fi
fi

export AXE_CORE="$PWD/target/npm/node_modules/axe-core/axe.min.js"
if [ ! -e "$AXE_CORE" ]; then
    command -v npm >/dev/null || need_debian npm
    npm install --silent --no-save --prefix target/npm axe-core@4.14
fi

python3 checks/browser_profiles.py "$TAGCUBE"
python3 checks/browser.py "$TAGCUBE" --data "$SHARED/data"
