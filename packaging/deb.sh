#!/usr/bin/env bash
# Packs a release binary with its man page, completions and manual as a Debian package, and prints the package's path.
#
# usage: packaging/deb.sh TAGCUBE OUTPUT_DIR        (from the repository's root; needs dpkg-dev)
set -euo pipefail
binary=$(realpath "$1")
output=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

root="$work/root"
share="$root/usr/share"
install -D "$binary" "$root/usr/bin/tagcube"
mkdir -p "$root/DEBIAN" "$share"/{man/man1,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d,doc/tagcube}
"$binary" man | gzip -9n >"$share/man/man1/tagcube.1.gz"
"$binary" completions bash >"$share/bash-completion/completions/tagcube"
"$binary" completions zsh >"$share/zsh/vendor-completions/_tagcube"
"$binary" completions fish >"$share/fish/vendor_completions.d/tagcube.fish"
cp -r README.md CHANGELOG.md docs "$share/doc/tagcube"
cat LICENSE-MIT LICENSE-APACHE >"$share/doc/tagcube/copyright"

# dpkg-shlibdeps finds the library versions that the binary needs, but runs only in a source package's folder.
mkdir "$work/debian"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/tagcube" 2>/dev/null)
version=$("$binary" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)

cat >"$root/DEBIAN/control" <<CONTROL
Package: tagcube
Version: $version
Architecture: $architecture
Maintainer: ${DEB_MAINTAINER:-The tagcube authors}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, ca-certificates
Recommends: xdg-utils
Section: web
Priority: optional
Description: a few good new links every day, chosen from your own bookmarks
 tagcube learns your taste from your bookmarks, fetches what other people have
 just saved in public, and ranks it on your machine.
CONTROL

package="$output/tagcube_${version}_$architecture.deb"
dpkg-deb --root-owner-group -Zxz -z2 --build "$root" "$package" >&2
echo "$package"
