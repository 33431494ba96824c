# A thin layer over CMake. docs/development.md describes the targets.

# For example -DBERTH_WERROR=ON. The build directory remembers them.
CMAKE_FLAGS ?=

.PHONY: all demo gpu-check test test-sanitize test-vm lint format clean with-tests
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
	tools/run-tests.py build tests/unit tests/tools tests/e2e

test-sanitize:
	tools/install-packages build test sanitize
	tools/build build/sanitize -DBERTH_TESTS=ON -DBERTH_SANITIZE=ON $(CMAKE_FLAGS)
	tools/run-tests.py build/sanitize tests/unit tests/e2e

test-vm: with-tests
	tools/install-packages vm
	tools/run-tests.py build tests/vm

lint: with-tests
	tools/install-packages lint
	tools/lint build

format:
	tools/install-packages format
	tools/list-sources c | xargs clang-format -i

clean:
	rm -rf build
