#!/usr/bin/env bash
# The Debian package installs, its binary makes a daily list, and it can be removed again.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian dpkg-dev ca-certificates
work=$(mktemp -d)
trap 'as_root dpkg --remove tagcube >/dev/null; rm -rf "$work"' EXIT

package=$(packaging/deb.sh "$TAGCUBE" "$work")
as_root dpkg --install "$package" >/dev/null
cd "$work"
/usr/bin/tagcube init --demo
/usr/bin/tagcube run >/dev/null
/usr/bin/tagcube today alice | grep -c '\.example/' >/dev/null
echo "the package takes $(du -m "$package" | cut -f1) MiB, and its binary makes a daily list"
