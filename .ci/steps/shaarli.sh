#!/usr/bin/env bash
# Several real Shaarli servers on loopback are crawled, and the recommendations checked.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
# Naming php-cgi keeps Apache out.
need_debian shaarli php-cli php-cgi
python3 checks/shaarli.py "$TAGCUBE"
