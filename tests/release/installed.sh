#!/bin/bash
# Usage: installed.sh PROGRAM
# Uses an installed talus from an empty folder, and all that was installed with it.
set -euo pipefail
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
bin=$(realpath "$(dirname "$1")")
python=$(command -v "${PYTHON:-python3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PATH=$bin:$PATH PYTHONDONTWRITEBYTECODE=1
unset MANPATH HDF5_PLUGIN_PATH

for name in plugin manual examples python documents; do
    folder=$(talus path "$name")
    [[ $folder == "${bin%/*}"/* ]]
done

talus example dam-break >/dev/null
talus run dam-break.yaml --quiet --duration 0.05 --set expect=null
talus render dam-break.h5 --quiet --size 160x90 -o dam-break.gif
talus check "$(talus path examples)"/*.yaml >/dev/null
talus info "$(talus path documents)/samples/version-1.h5" >/dev/null

for command in $(talus --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
    compgen -G "$(talus path manual)/man1/talus-$command.1*" >/dev/null
done
if command -v man >/dev/null; then
    [[ $(man -w "talus-$command") == "$(talus path manual)"/* ]]
fi

HDF5_PLUGIN_PATH=$(talus path plugin) PYTHONPATH=$(talus path python) "$python" - <<'END'
import h5py
import talus

with h5py.File("dam-break.h5") as file, talus.open("dam-break.h5") as run:
    path = "fluids/water/position"
    assert file[path].id.get_create_plist().get_filter_by_id(32015), "no need of the plugin"
    assert file[path].size > 0 and (file[path][:] == run.read(path)).all()
END
echo "PASS: $bin/talus"
