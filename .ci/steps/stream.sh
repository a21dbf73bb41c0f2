#!/usr/bin/env bash
# The daily list keeps its lead over the front page on a real stream.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_shared
need_python pandas scikit-learn

python benches/stream.py "$TAGCUBE" "$SHARED/data" --check
