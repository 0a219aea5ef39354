#!/bin/sh
# Runs files of tests on the real command, which $TALUS names, and leaves the source tree as it was.
export PYTHONDONTWRITEBYTECODE=1
exec "${PYTHON:-python3}" -m pytest -q -p no:cacheprovider "$@"
