#!/usr/bin/env bash
# The text of real pages is extracted well and quickly, and the pages are found by phrases from it.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_shared
need_python trafilatura lxml_html_clean

cargo build --quiet --locked --release --example extract
python checks/pages.py "$TAGCUBE" "$(dirname "$TAGCUBE")/examples/extract" "$SHARED/samples/pages"
