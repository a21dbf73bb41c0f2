#!/usr/bin/env bash
# 2,000 followed feeds are refreshed politely, in time and memory in proportion to their number.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

python3 checks/follows.py "$TAGCUBE"
