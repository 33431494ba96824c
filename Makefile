# A thin layer over CMake. docs/development.md describes the targets.

# For example -DBERTH_WERROR=ON. The build directory remembers them.
CMAKE_FLAGS ?=

.PHONY: all demo gpu-check test test-sanitize test-vm lint format clean with-tests
.PHONY: test-clients check-oracle record-oracle
.PHONY: test-doctor bench-doctor
.SILENT:
# The targets share one build directory and one package manager. CMake's own build is parallel.
.NOTPARALLEL:

all:
	tools/install-packages build
	tools/build build $(CMAKE_FLAGS)

with-tests:
	tools/install-packages build test
	tools/build build -DBERTH_TESTS=ON $(CMAKE_FLAGS)

demo: all
	tools/demo

gpu-check: all
	tests/gpu-check/pack build

test: with-tests
	tools/run-tests.py build tests/unit tests/sim tests/fuzz tests/tools tests/e2e tests/oracle

test-clients: with-tests
	tests/clients/install build/clients
	tools/run-tests.py build tests/clients

.PHONY: test-mpi test-torch
test-mpi test-torch: test-%: with-tests
	tools/install-packages $*
	tools/run-tests.py build tests/$*

test-doctor: with-tests
	tools/install-packages doctor
	tools/run-tests.py build tests/doctor

# For example BENCH='--sides berth --rows srun start'.
.PHONY: bench
bench: all
	tools/install-packages doctor
	bench/workload/compare.py build/bin $(BENCH)

.PHONY: bench-depth
bench-depth: all
	bench/workload/depth.py build/bin $(BENCH)

.PHONY: bench-scale
bench-scale: with-tests
	bench/scale.py build $(if $(NODES),--nodes $(NODES))

bench-doctor: all
	bench/doctor.py build/bin/berth

SUITES = unit sim fuzz e2e oracle
test-sanitize:
	tools/install-packages build test sanitize $(filter hosts faults,$(SUITES))
	tools/build build/sanitize -DBERTH_TESTS=ON -DBERTH_SANITIZE=ON $(CMAKE_FLAGS)
	tools/run-tests.py build/sanitize $(addprefix tests/,$(SUITES))

.PHONY: test-jitter
test-jitter:
	tools/install-packages build test hosts faults
	tools/build build/jitter -DBERTH_TESTS=ON -DBERTH_JITTER=ON $(CMAKE_FLAGS)
	tools/run-tests.py build/jitter tests/e2e tests/oracle tests/hosts tests/faults

.PHONY: test-hosts
test-hosts: with-tests
	tools/install-packages hosts
	tools/run-tests.py build tests/hosts

.PHONY: test-web screenshot
test-web: with-tests
	tools/install-packages web
	tests/web/fetch-promtool build/promtool
	tools/run-tests.py build tests/web

screenshot: with-tests
	tools/install-packages web picture
	tests/web/screenshot docs/images/web.png

.PHONY: test-crash soak
test-crash: with-tests
	tools/run-tests.py build tests/crash

soak: with-tests
	/usr/bin/python3 -m pytest -q tests/crash/soak.py

.PHONY: test-faults
test-faults: with-tests
	tools/install-packages faults
	tools/run-tests.py build tests/faults

# Without FUZZERS, all of them.
SECONDS = 600
.PHONY: fuzz
fuzz:
	tools/install-packages build fuzz
	tools/build build/fuzz -DCMAKE_C_COMPILER=clang -DBERTH_SANITIZE=ON -DBERTH_FUZZ=ON
	tests/fuzz/run build/fuzz $(SECONDS) $(FUZZERS)

.PHONY: simulate
simulate: with-tests
	tools/run-tests.py build tests/sim-long

test-vm: with-tests
	tools/install-packages vm
	tools/run-tests.py build tests/vm

check-oracle:
	tools/install-packages slurm
	tests/oracle/reference-slurm tests/oracle/record

record-oracle:
	tools/install-packages slurm
	tests/oracle/reference-slurm tests/oracle/record --write --new

lint: with-tests
	tools/install-packages lint
	tools/lint build

format:
	tools/install-packages format
	tools/list-sources c | xargs clang-format -i

clean:
	rm -rf build

# DESTDIR is heeded too.
PREFIX ?= /usr/local
# $(abspath) would split it at a blank, and only bash expands the ~ of PREFIX=~/DIR.
FULL_PREFIX = $(shell realpath -ms -- "$$(echo '$(PREFIX)' | sed "s|^~/|$$HOME/|")")

.PHONY: install package test-install test-fresh-root
install: all
	cmake --install build --prefix '$(FULL_PREFIX)' >/dev/null
	echo 'Installed in $(DESTDIR)$(FULL_PREFIX)'

package: all
	tools/install-packages package
	packaging/debian/build build

test-install: with-tests package
	tools/install-packages help
	tools/run-tests.py build tests/install

test-fresh-root: package
	tools/install-packages fresh-root
	tools/run-tests.py build tests/fresh-root
