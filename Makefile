# Each target sets up what it needs, in .venv and build/.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
TOOLS := $(CURDIR)/build/tools
COMMA := ,
export PATH := $(BIN):$(PATH)
# Ninja would try to share make's job slots, through pipes that Python has closed.
unexport MAKEFLAGS

NATIVE := $(shell find cpp python web -name '*.cpp' -o -name '*.hpp' -o -name '*.[ch]')
CORE := CMakeLists.txt cpp/CMakeLists.txt $(shell find cpp/cmake cpp/include cpp/src python web -type f)

.PHONY: demo demo-web test lint lint-web format bench experiments figures web dist fuzz clean \
        margins test-bench test-manual test-native test-package test-lowest test-newest test-slow test-web docs

demo: .venv/built
	$(BIN)/pdmcore demo --bending -o demo-output

ON_ALL_CORES := -n auto --dist worksteal

test: .venv/with-test
	$(BIN)/pytest $(ON_ALL_CORES) -m 'not slow'

test-slow: .venv/with-test
	$(BIN)/pytest $(ON_ALL_CORES) -m slow

# The tests that train, with several seeds, and how far each limit lies from what those give.
SEEDS ?= 8
margins: .venv/with-test
	$(BIN)/pytest $(ON_ALL_CORES) --seeds $(SEEDS)

TIDY_FLAGS := -std=c++20 -Wall -Wextra -Icpp/include -Icpp/src \
  -DPDMCORE_X86 -DPDMCORE_TABLE=kAvx2Kernels -DPDMCORE_NAME='""' -DPDMCORE_STORED='""'

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)
	printf '%s\n' $(filter-out web/%,$(filter %.cpp,$(NATIVE))) | xargs -P 2 -I {} \
	  $(BIN)/clang-tidy --quiet {} -- $(TIDY_FLAGS) -mavx2 -mfma \
	  $$($(BIN)/python -m pybind11 --includes | sed 's/-I/-isystem /g')
	$(BIN)/clang-tidy --quiet cpp/src/simd/vectorised.cpp -- $(TIDY_FLAGS) -msse4.1
	$(BIN)/clang-tidy --quiet $(filter %.c,$(NATIVE)) -- -std=c99 -Wall -Wextra -Icpp/include

# JavaScript and CSS, the module's type declarations, and the GitHub workflow.
lint-web: build/tools/made
	$(TOOLS)/bin/biome ci --error-on-warnings
	$(TOOLS)/bin/node $(TOOLS)/lib/node_modules/typescript/bin/tsc \
	  --noEmit --strict --target es2022 --module nodenext tests/web/usage.mts
	$(TOOLS)/bin/actionlint .github/workflows/*.yml

format: .venv/with-lint
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(NATIVE)

# The manual, as a site in build/docs. Doxygen reads the headers.
docs: .venv/with-docs build/tools/made
	$(TOOLS)/bin/doxygen docs/Doxyfile
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs build/docs

# The Emscripten on the PATH, or else conda-forge's, which needs a later Binaryen than its own.
ifeq ($(shell command -v emcmake),)
EMSCRIPTEN := build/emscripten/made build/tools/made
WITH_EMSCRIPTEN := PATH="$$PATH:$(CURDIR)/build/emscripten/bin" EM_BINARYEN_ROOT="$(TOOLS)"
endif

# The browser module and its page.
web: .venv/made $(EMSCRIPTEN)
	$(WITH_EMSCRIPTEN) emcmake cmake -S . -B build/web -G Ninja -DPDMCORE_TESTS=ON
	$(WITH_EMSCRIPTEN) cmake --build build/web --target site
	@echo "The module is in src/pdmcore/site/pdmcore. To try its page, run make demo-web."

# The page, with the ready models.
demo-web: web .venv/built
	$(BIN)/pdmcore export -o build/demo --force
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory build/demo

# An sdist and a wheel that carry the browser module, in dist/.
dist: web
	$(PIP) build
	$(BIN)/python -m build

# The core under node, and the module and the pages in Chromium.
test-web: web .venv/with-web
	$(WITH_EMSCRIPTEN) $(BIN)/pytest tests/web $(wildcard tests/*/browser)

# Where these two are set, they slow NumPy.
MEASURING := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE

bench: web .venv/with-bench
	$(MEASURING) $(BIN)/pytest bench --benchmark-json bench/results.json

# Every benchmark once, on rendered data, for the answers alone.
test-bench: web .venv/with-bench
	PDMCORE_DATA=none $(BIN)/pytest bench -n 2 --dist loadfile --benchmark-disable -m 'not mediapipe'

experiments: .venv/with-bench
	$(MEASURING) $(BIN)/python -m experiments -o experiments/results.json --charts docs/images \
	  $(if $(SOURCES),--sources $(SOURCES))

# The manual's page of figures, from the results of the two targets above.
figures: .venv/built
	$(BIN)/python -m experiments.figures

# The installed C and C++ library, the sanitizers, other systems and a short run of the fuzzer.
test-native: .venv/with-native
	$(BIN)/pytest -n 2 --dist loadgroup tests/native

# The manual's shell examples and scripts.
test-manual: web .venv/with-web .venv/with-recipes
	$(BIN)/pytest -n 2 --dist worksteal tests/manual

# Each way to install, in a clean environment.
test-package: web .venv/with-test build/python-newest/made
	$(BIN)/pytest tests/packaging

# The Python tests again, on the lowest version that pyproject.toml allows of each dependency,
# and on the kernels that processors without AVX2 get.
test-lowest: .venv-lowest/made
	PDMCORE_ISA=portable .venv-lowest/bin/pytest $(ON_ALL_CORES) -m 'not slow'

# And on the newest Python and dependencies, where our own calls may use nothing that is deprecated.
OURS := /(pdmcore|recipes|support|tests|__main__)\b/
test-newest: .venv-newest/made
	PYTHONWARNINGS='error::DeprecationWarning:$(OURS),error::PendingDeprecationWarning:$(OURS),error::FutureWarning:$(OURS)' \
	  .venv-newest/bin/pytest $(ON_ALL_CORES) -m 'not slow'

FUZZ_SECONDS ?= 1200
fuzz: .venv/with-test
	PDMCORE_FUZZ_SECONDS=$(FUZZ_SECONDS) $(BIN)/pytest tests/native -k fuzz -s

clean:
	rm -rf .venv .venv-lowest .venv-newest build dist demo-output src/pdmcore/site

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

.venv/with-all: .venv/made pyproject.toml $(CORE)
	$(call install,.[bench$(COMMA)docs$(COMMA)lint$(COMMA)native$(COMMA)recipes])
	touch $(addprefix .venv/with-,bench docs lint native recipes test web)

.venv-lowest/made: pyproject.toml $(CORE)
	$(PYTHON) -m venv --clear .venv-lowest
	sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet --disable-pip-version-check \
	  --requirement .venv-lowest/lowest.txt --editable '.[test]'
	touch $@

.venv-newest/made: build/python-newest/made pyproject.toml $(CORE)
	build/python-newest/bin/python -m venv --clear .venv-newest
	.venv-newest/bin/pip install --quiet --disable-pip-version-check --editable '.[test]'
	touch $@

define from-conda-forge
	@command -v micromamba >/dev/null || { echo "micromamba is needed, to install $(1)." \
	  "See docs/guides/browser.md." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge $(1)
	touch $@
endef

NEWEST_PYTHON := $(shell sed -n 's/.*Python :: \([0-9.]*\)",/\1/p' pyproject.toml | tail -n 1)
build/python-newest/made: pyproject.toml
	$(call from-conda-forge,python=$(NEWEST_PYTHON))

build/emscripten/made:
	$(call from-conda-forge,emscripten=4.0.9)

build/tools/made:
	$(call from-conda-forge,binaryen=121 biome=2.4.10 typescript=5.9.3 actionlint doxygen=1.18)
