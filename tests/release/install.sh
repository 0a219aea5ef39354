#!/bin/bash
# Usage: install.sh TARBALL [OPTION OF configure]...
# Builds the release, and a clone of the last commit if this is a checkout. Each is installed under
# a prefix with a space, staged in a DESTDIR, moved, used without its sources, and uninstalled.
set -euo pipefail
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
here=$(realpath "$(dirname "$0")")
tarball=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Only folders that other programs share may stay.
nothing_left_in() {
    ! find "$1" -mindepth 1 \( ! -type d -o -name '*talus*' \) | grep .
}

# Takes the sources in $work/source, and the options of configure.
try() {
    local prefix="$work/my programs" stage="$work/a stage" build=$work/source/build
    mkdir "$build"
    (cd "$build" && ../configure --quiet --prefix="$prefix" "$@")
    "${MAKE:-make}" -s -C "$build" install DESTDIR="$stage"
    [ ! -e "$prefix" ]
    "${MAKE:-make}" -s -C "$build" install

    mv "$work/source" "$work/hidden"
    "$here/installed.sh" "$prefix/bin/talus"
    mv "$prefix" "$work/moved"
    "$here/installed.sh" "$work/moved/bin/talus"
    "$here/installed.sh" "$stage$prefix/bin/talus"
    mv "$work/moved" "$prefix"
    mv "$work/hidden" "$work/source"

    "${MAKE:-make}" -s -C "$build" uninstall
    "${MAKE:-make}" -s -C "$build" uninstall DESTDIR="$stage"
    nothing_left_in "$prefix"
    nothing_left_in "$stage"
    rm -rf "$prefix" "$stage" "$work/source"
}

mkdir "$work/source"
tar -xzf "$tarball" -C "$work/source" --strip-components=1
try "$@"
if [ -e "$here/../../.git" ]; then
    git clone --quiet "$here/../.." "$work/source"
    (cd "$work/source" && autoreconf --install 2>/dev/null)
    try "$@"
fi
