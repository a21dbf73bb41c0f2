#!/usr/bin/env bash
# The default rankers keep their measured quality on real data.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_shared

python3 benches/research.py "$TAGCUBE" "$SHARED/data" check
