#!/usr/bin/env bash
# Bombs and endless records are refused under a memory cap.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

python3 checks/limits.py "$TAGCUBE"
