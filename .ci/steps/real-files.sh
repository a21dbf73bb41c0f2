#!/usr/bin/env bash
# Real exports and data sets give their published counts.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_shared

python3 checks/real_files.py "$TAGCUBE" "$SHARED"
