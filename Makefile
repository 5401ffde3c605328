# Each target sets up what it needs, in .venv and build/.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
export PATH := $(BIN):$(PATH)

NATIVE := $(shell find cpp python bench -name '*.cpp' -o -name '*.hpp' -o -name '*.[ch]')
CORE := $(filter cpp/src/% cpp/include/% python/%,$(NATIVE)) CMakeLists.txt cpp/CMakeLists.txt python/CMakeLists.txt

.PHONY: demo test lint format bench test-native test-package fuzz clean

demo: .venv/built
	$(BIN)/pdmcore demo -o demo-output

test: .venv/with-test
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)
	printf '%s\n' $(filter %.cpp,$(NATIVE)) | xargs -P 2 -I {} $(BIN)/clang-tidy --quiet {} -- \
	  -std=c++20 -Wall -Wextra -mavx2 -mfma -Icpp/include -Icpp/src \
	  -DPDMCORE_X86 -DPDMCORE_TABLE=kAvx2Kernels -DPDMCORE_NAME='""' -DPDMCORE_STORED='""' \
	  $$($(BIN)/python -m pybind11 --includes | sed 's/-I/-isystem /g')
	$(BIN)/clang-tidy --quiet $(filter %.c,$(NATIVE)) -- -std=c99 -Wall -Wextra -Icpp/include

format: .venv/with-lint
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE)

bench: .venv/with-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m bench.compare

# The installed C and C++ library, the sanitizers, other processors and a short run of the fuzzer.
test-native: .venv/with-test
	$(BIN)/pytest tests/native

# A wheel built from the sdist, and an install from git, each in a clean environment.
test-package: .venv/with-test
	$(BIN)/pytest tests/packaging

FUZZ_SECONDS ?= 1200
fuzz: .venv/with-test
	PDMCORE_FUZZ_SECONDS=$(FUZZ_SECONDS) $(BIN)/pytest tests/native -k fuzz -s

clean:
	rm -rf .venv build demo-output

.venv/made:
	$(PYTHON) -m venv .venv
	$(PIP) scikit-build-core pybind11 cmake ninja
	touch $@

# Where the system lacks the libraries that OpenCV's windows need, its headless build stands in.
define install
	$(PIP) --no-build-isolation --config-settings=build-dir=build/python --editable '$(1)'
	$(BIN)/python -c 'import cv2' 2>/dev/null || $(PIP) --force-reinstall --no-deps opencv-python-headless
	touch $@
endef

.venv/built: .venv/made pyproject.toml $(CORE)
	$(call install,.)

.venv/with-%: .venv/made pyproject.toml $(CORE)
	$(call install,.[$*])
