#!/usr/bin/env bash
# Other programs read the exports, and the manual's SQL gives our scores on DuckDB.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_python duckdb

python checks/other_readers.py "$TAGCUBE"
python checks/sql.py "$TAGCUBE"
