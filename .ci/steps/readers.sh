#!/usr/bin/env bash
# The default ranker keeps its measured quality for real readers, by words and with the real sentence model.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_shared
need_python pandas scikit-learn

python benches/readers.py "$TAGCUBE" "$SHARED/data/readers" --check
python benches/untagged.py "$TAGCUBE" "$SHARED/data" --check
