# `make bench BENCH_FLAGS='simd threads'` passes words to the driver: see README.md.
.PHONY: bench
bench: talus$(EXEEXT)
	@python='$(PYTHON)'; "$${python:-python3}" -B $(srcdir)/scenes/bench/bench.py \
	    --talus ./talus$(EXEEXT) $(BENCH_FLAGS)

EXTRA_DIST += \
    scenes/bench/README.md \
    scenes/bench/bench.py \
    scenes/bench/dam-break-3d.yaml \
    scenes/bench/figures.py \
    scenes/bench/large-tank.yaml \
    scenes/bench/program.py \
    scenes/bench/start-up.yaml \
    scenes/bench/table.py \
    scenes/bench/timing.py \
    scenes/bench/two-pools.yaml \
    scenes/bench/views.md \
    scenes/bench/views.py
