# shellcheck shell=bash
# Sourced by the steps, from the repository's root.
set -euo pipefail

export TAGCUBE="${CARGO_TARGET_DIR:-$PWD/target}/release/tagcube"
export SHARED="${SHARED:-$PWD/../shared}"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs the Debian packages that are missing.
need_debian() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Installs Python packages into an environment under target/, and puts that first on PATH.
need_python() {
    local env="$PWD/target/python"
    [ -x "$env/bin/pip" ] || python3 -m venv "$env"
    "$env/bin/pip" install --quiet --disable-pip-version-check --constraint .ci/constraints.txt "$@"
    export PATH="$env/bin:$PATH"
}

# Ends the step, as passed, when other people's data is not beside the checkout.
need_shared() {
    [ -d "$SHARED/data" ] && return
    echo "skipped: $SHARED is not there"
    exit 0
}
