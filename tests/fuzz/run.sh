#!/bin/bash
# Usage, in a build folder: run.sh SECONDS [HARNESS]...
# Builds the fuzzer in fuzz/, and runs each harness for that long. README.md has more.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
seconds=$1
shift
make=${MAKE:-make}

# No harness runs the views, or the kernels for wider instruction sets.
build() {
    local idle flags=(-O1 -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
        -fsanitize=fuzzer-no-link "-fsanitize-coverage-ignorelist=$here/unguided.txt")
    [ -f Makefile ] || "$here/../../configure" --quiet --enable-sanitizers CC="${FUZZ_CC:-clang}"
    $make -s Makefile
    # shellcheck disable=SC2016
    read -ra idle < <($make -s --no-print-directory idle --eval 'idle: ; @echo \
        $(libavx2_a_OBJECTS) $(libavx512_a_OBJECTS) \
        $(filter-out %/measured.o,$(filter src/view/%,$(libio_a_OBJECTS)))')
    $make -s "${idle[@]}" CFLAGS=-O0 SANITIZE=-DTL_SANITIZED
    $make -s tests/fuzz/fuzzer CFLAGS="${flags[*]} ${FUZZ_CFLAGS:-}"
}

# The readers of single files may not take much more memory than a file of 4 kB can fill.
fuzz() {
    local more options=(-max_total_time="$seconds" -timeout=60 -artifact_prefix="faults/$1-"
        -print_funcs=0 -print_final_stats=1)
    read -ra more <<<"${FUZZ_OPTIONS:-}"
    # A world has so many branches that weighing them would take longer than to run it.
    local plain=(-entropic=0 -use_counters=0)
    case $1 in
    scene | override | table | shape | pc2 | import)
        options+=(-max_len=4096 -malloc_limit_mb=65536 "${plain[@]}") ;;
    journal) options+=(-max_len=200000 -malloc_limit_mb=1024) ;;
    snapshot) options+=(-max_len=64 -malloc_limit_mb=256 "${plain[@]}") ;;
    png) options+=(-max_len=512 -malloc_limit_mb=40) ;;
    *) options+=(-max_len=4096 -malloc_limit_mb=16) ;;
    esac
    [ ! -f "$1.dict" ] || options+=(-dict="$1.dict")
    mkdir -p "corpus/$1" faults
    TALUS_FUZZ=$1 tests/fuzz/fuzzer "${options[@]}" "${more[@]}" \
        "corpus/$1" "seeds/$1" >"$1.log" 2>&1
}

mkdir -p fuzz
cd fuzz
build
[ -f keys.txt ] || "${PYTHON:-python3}" -B "$here/seeds.py" ../talus .
[ $# -gt 0 ] || { cd seeds && set -- * && cd ..; }
export ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=32:malloc_context_size=10}
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
status=0
for harness; do
    if fuzz "$harness"; then
        echo "$harness: $(grep -a '^#[0-9]*.DONE' "$harness.log")"
    else
        echo "$harness: FAILED; see $PWD/$harness.log"
        grep -aE 'SUMMARY|it is not so|Test unit written|must name' "$harness.log" || true
        status=1
    fi
done
exit $status
