#!/usr/bin/env bash
# `check` is as fast as politeness allows, survives kills and bad pages, and is not fooled by an outage.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

python3 checks/library.py "$TAGCUBE"
