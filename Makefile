# A thin front over a conda client and CMake's presets. docs/development.md explains each target.

PRESET ?= release
CMAKE_FLAGS ?=
SHARED ?= ../shared
FUZZ_SECONDS ?= 60

CONDA ?= $(firstword $(foreach client,micromamba mamba conda,$(shell command -v $(client))) \
                     $(MAMBA_EXE) $(CONDA_EXE))
DEPS := $(CURDIR)/.deps
CPP_FILES = $(shell find include src bench examples python tools -name '*.h' -o -name '*.cc')
BENCH_DATA = "$(SHARED)/data" $(if $(NUAA),--nuaa "$(NUAA)")
TIDY ?= .
export PATH := $(DEPS)/build/bin:$(DEPS)/web/bin:$(PATH)

.PHONY: build trainer configure demo package serve test lint format accuracy rates bench door-accuracy door-bench server-bench wide-bench training metric metric-speed python-bench cluster-bench limits fuzz clean

build: configure
	cmake --build --preset $(PRESET)

# The same with LibTorch, for `likeness train`.
trainer: .deps/train/ready
	$(MAKE) build

configure: .deps/build/ready
	cmake --preset $(PRESET) --log-level=WARNING -DLIKENESS_SHARED="$(abspath $(SHARED))" $(CMAKE_FLAGS)

demo: build
	@sh tools/demo.sh

package: .deps/package/ready
	.deps/package/bin/rattler-build build --recipe recipe --channel conda-forge --output-dir dist

serve: build
	@build/bin/likeness models get standard >/dev/null || true
	build/bin/likeness serve $(OPTIONS)

test: .deps/peers/ready .deps/train/ready node_modules/.package-lock.json configure
	cmake --build --preset $(PRESET) --target all developer_programs
	ctest --preset $(PRESET) --parallel

lint: .deps/train/ready .deps/lint/ready node_modules/.package-lock.json configure
	cmake --build --preset $(PRESET) --target python_module
	cmake --preset lint --log-level=WARNING
	.deps/lint/bin/clang-format --dry-run --Werror $(CPP_FILES)
	.deps/lint/bin/ruff format --check
	.deps/lint/bin/ruff check
	.deps/lint/bin/mypy
	.deps/lint/bin/mypy --native-parser --python-executable python --python-version 3.14 build/python/likeness
	.deps/lint/bin/shellcheck .ci/run tools/*.sh tools/*/*.sh
	.deps/web/bin/npx biome ci --error-on-warnings
	.deps/web/bin/npx tsc
	.deps/lint/bin/run-clang-tidy -clang-tidy-binary .deps/lint/bin/clang-tidy -p build/UnifiedSources -quiet \
	  -extra-arg=-isystem$(DEPS)/build/include '^(?!.*(/nanobind|/src/files.cc)).*($(TIDY))'

format: .deps/lint/ready node_modules/.package-lock.json
	.deps/lint/bin/clang-format -i $(CPP_FILES)
	.deps/lint/bin/ruff format
	.deps/web/bin/npx biome check --write --linter-enabled=false

accuracy: build
	cmake --build --preset $(PRESET) --target site_rates
	python bench/accuracy.py $(BENCH_DATA)

rates: build
	cmake --build --preset $(PRESET) --target asked_rates
	python bench/rates.py $(BENCH_DATA)

bench: build .deps/peers/ready
	cmake --build --preset $(PRESET) --target large_gallery
	.deps/peers/bin/python bench/speed.py "$(SHARED)/data"
	.deps/peers/bin/python bench/search.py "$(SHARED)/data"

door-accuracy: build
	python bench/door.py $(BENCH_DATA)

door-bench: build .deps/peers/ready
	.deps/peers/bin/python bench/door_speed.py $(BENCH_DATA)

server-bench: build
	python bench/server.py "$(SHARED)/data" $(OPTIONS)

wide-bench: build
	cmake --build --preset $(PRESET) --target large_gallery
	python bench/wide.py "$(SHARED)/data"

training: trainer
	cmake --build --preset $(PRESET) --target bare_network softmax
	python bench/training.py $(BENCH_DATA) --measure "$(MEASURE)"

metric: build
	cmake --build --preset $(PRESET) --target metric_table
	build/bin/metric_table "$(SHARED)/data" build/metric.html

metric-speed: build .deps/peers/ready
	cmake --build --preset $(PRESET) --target fit_metric
	.deps/peers/bin/python bench/metric_speed.py "$(SHARED)/data" --metric-learn "$(METRIC_LEARN)"

python-bench: build
	cmake --build --preset $(PRESET) --target python_module engine_calls
	PYTHONPATH=build/python python bench/python_calls.py "$(SHARED)/data"

cluster-bench: build
	cmake --build --preset $(PRESET) --target large_gallery
	python bench/cluster.py "$(SHARED)/data" $(OPTIONS)

limits: build
	python bench/limits.py

fuzz: build .deps/fuzz/ready
	sh tools/fuzz/run.sh $(FUZZ_SECONDS)

clean:
	rm -rf build

node_modules/.package-lock.json: package-lock.json .deps/web/ready
	.deps/web/bin/npm ci

.deps/build/ready: environment.yml
.deps/fuzz/ready: environments/fuzz.yml
.deps/lint/ready: environments/lint.yml
.deps/package/ready: environments/package.yml
.deps/peers/ready: environments/peers.yml
.deps/train/ready: environments/train.yml
.deps/web/ready: environments/web.yml
.deps/build/ready .deps/fuzz/ready .deps/lint/ready .deps/package/ready .deps/peers/ready .deps/train/ready .deps/web/ready:
	$(if $(CONDA),,$(error No conda client was found. Install micromamba, mamba or conda))
	rm -rf $(@D)
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	touch $@
