#!/bin/bash
# Usage: debian.sh TARBALL
# Builds the Debian package of a release into the current folder and checks it with lintian. Then
# installs it (through sudo, unless run as root), uses it and removes it.
set -euo pipefail
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
here=$(realpath "$(dirname "$0")")
release=$(basename "$1" .tar.gz)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

as_root() {
    [ "$(id -u)" = 0 ] || set -- sudo "$@"
    "$@"
}

if dpkg-query -W -f '${Status}' talus 2>/dev/null | grep -q 'ok installed'; then
    echo "$0: the package talus is installed, and this check would remove it" >&2
    exit 1
fi

tar -xzf "$1" -C "$work"
[ "talus-$(dpkg-parsechangelog -l "$work/$release/debian/changelog" -S Version)" = "$release" ]
(cd "$work/$release" && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --no-sign)
lintian --fail-on error "$work"/talus_*.changes
cp "$work"/talus_*.deb .

trap 'as_root dpkg --purge talus; rm -rf "$work"' EXIT
as_root dpkg --install "$work"/talus_*.deb
"$here/installed.sh" /usr/bin/talus
# Debian's own tools find the plugin unaided.
env -u HDF5_PLUGIN_PATH h5dump -d /fluids/water/position \
    /usr/share/doc/talus/samples/version-1.h5 >/dev/null
