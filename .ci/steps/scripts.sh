#!/usr/bin/env bash
# The Python and shell scripts pass their linters and the type checker.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian shellcheck
need_python ruff mypy numpy selenium duckdb

ruff check .
ruff format --check .
mypy
shellcheck -x .ci/run .ci/lib.sh .ci/steps/*.sh benches/run packaging/deb.sh
