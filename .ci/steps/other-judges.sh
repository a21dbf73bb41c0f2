#!/usr/bin/env bash
# The ALS example gets its row, and trec_eval and scipy give our figures for it.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_python numpy scipy pandas implicit threadpoolctl pytrec-eval-terrier

python checks/other_judges.py "$TAGCUBE"
