#!/usr/bin/env bash
# systemd accepts the unit that `autostart` writes, also if the paths in it have characters that are special to it.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
need_debian systemd

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
mkdir -m 700 "$work/run"
# shellcheck disable=SC2016
for name in plain '50% of $HOME' 'Ann'\''s "own" \ folder'; do
    home="$work/$name"
    install -D "$TAGCUBE" "$home/bin/tagcube"
    (cd "$home" && env -i HOME="$home" bin/tagcube autostart --quiet)
    cp "$home/.config/systemd/user/default.target.wants/tagcube.service" "$work"
    # Most mistakes in a unit are only warnings, so any output fails the step.
    said="$(env -i PATH="$PATH" HOME="$work" XDG_RUNTIME_DIR="$work/run" systemd-analyze --user verify "$work/tagcube.service" 2>&1)" || said="failed: $said"
    [ -z "$said" ] || { echo "$name: $said"; exit 1; }
done
