#!/bin/sh
# Opens talus's exports with ParaView, OpenUSD, the Khronos glTF validator and Blender.
#
# Installs what is missing: Blender and Node from Debian, and the rest, about 3 GB, under $READERS
# with micromamba and npm. Arguments go to pytest.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
READERS=${READERS:-${XDG_CACHE_HOME:-$HOME/.cache}/talus-readers}
export READERS

from_debian() {
    command -v "$1" >/dev/null && return
    if [ "$(id -u)" = 0 ]; then
        apt-get install -y --no-install-recommends "$@"
    else
        sudo apt-get install -y --no-install-recommends "$@"
    fi
}

from_conda_forge() {
    [ -d "$READERS/$1/conda-meta" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "$0: micromamba is needed, to install $1 from conda-forge" >&2
        exit 2
    fi
    micromamba create -y -p "$READERS/$1" -c conda-forge "$@"
}

from_debian blender python3-numpy
from_debian npm
from_conda_forge paraview
from_conda_forge openusd
[ -d "$READERS/node_modules/gltf-validator" ] || npm install --prefix "$READERS" gltf-validator

# The fixtures and the small readers are those of tests/cli.
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$here/../cli"
exec "${PYTHON:-python3}" -m pytest -q -p no:cacheprovider -p conftest "$here" "$@"
