#!/bin/sh
# Opens talus's exports with VTK, ParaView, OpenUSD, the Khronos glTF validator and Blender, and
# its recordings with an HDF5 and an h5py other than those that it was built with.
#
# Installs what is missing: Blender and Node from Debian, and the rest, about 3 GB, under $READERS
# with micromamba and npm. Arguments go to pytest.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
READERS=${READERS:-${XDG_CACHE_HOME:-$HOME/.cache}/talus-readers}
export READERS

from_debian() {
    command -v "$1" >/dev/null && return
    set -- apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
    [ "$(id -u)" = 0 ] || set -- sudo "$@"
    "$@"
}

# Takes a name for the environment, and its packages.
from_conda_forge() {
    name=$1
    shift
    [ -d "$READERS/$name/conda-meta" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "$0: micromamba is needed, to install $* from conda-forge" >&2
        exit 2
    fi
    micromamba create -y -p "$READERS/$name" -c conda-forge "$@"
}

from_debian blender python3-numpy
from_debian npm
from_conda_forge vtk 'vtk-base>=9.7'
from_conda_forge paraview paraview
from_conda_forge openusd openusd
from_conda_forge h5py h5py zstandard pip
[ -d "$READERS/node_modules/gltf-validator" ] || npm install --prefix "$READERS" gltf-validator

# The fixtures and the small readers are those of tests/cli.
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$here/../cli"
exec "${PYTHON:-python3}" -m pytest -q -p no:cacheprovider "$here" "$@"
