#!/usr/bin/env bash
# The manual's service runs behind a real nginx, and a full disk costs neither a backup nor the data.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian nginx-light openssl prometheus systemd

PATH="$PATH:/usr/sbin" python3 checks/service.py "$TAGCUBE"
unshare --map-root-user --mount python3 checks/full_disk.py "$TAGCUBE"
