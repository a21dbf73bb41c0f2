#!/usr/bin/env bash
# Our recordings are standard WARC, and wget's can be replayed.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian wget
need_python warcio
warcio check fixtures/demo.warc.gz
python3 checks/warc.py "$TAGCUBE"
