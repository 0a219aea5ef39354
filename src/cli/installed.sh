#!/bin/sh
# Usage: installed.sh BINDIR [NAME FOLDER]...
# Prints the C source that defines what cli/installed.h declares.
set -eu

literal() {
    printf '"%s"' "$(printf '%s\n' "$1" | sed 's/[\\"?]/\\&/g')"
}

bindir=$1
shift
echo '#include "cli/installed.h"'
while [ $# -gt 0 ]; do
    relative=$(realpath --canonicalize-missing --no-symlinks --relative-to="$bindir" "$2")
    printf 'const tl_installed_folder tl_installed_%s = {%s, %s};\n' \
        "$1" "$(literal "$relative")" "$(literal "$2")"
    shift 2
done
