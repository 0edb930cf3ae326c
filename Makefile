PYTHON ?= python3
VENV ?= .venv
PYTEST_ARGS ?=
CONFORM_ARGS ?=
BENCHMARK_ARGS ?=
WHEELS_ARGS ?=
# 12 or 13, to install all that a GPU needs. Otherwise CuPy comes with only its compiler, for the tests.
CUDA ?=
# A folder of wheels to install from, in place of an index. The environment remembers it.
WHEELS ?= $(wildcard $(VENV)/wheels)

BIN := $(VENV)/bin
PACKAGES := '.[dev]' 'cupy-cuda13x>=14' 'nvidia-cuda-nvrtc==13.*'
ifneq ($(CUDA),)
PACKAGES := '.[dev,cuda$(CUDA)]'
endif
# The tests already use every core, so more threads would only spin against each other.
PYTEST := MXLOOM_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=8 --dist=worksteal
# Folders count too, so that a removed file is noticed.
NATIVE_SOURCES := hatch_build.py cli/mxloom.sh $(addprefix toolchain/mxloom_toolchain/,native.py kernels.py libmxnet.py) \
	$(shell find bindings/c bindings/libmxnet runtime/native -mindepth 1 \( -name tests -o -name __pycache__ \) -prune -o -print)

.PHONY: help install wheels generate conform test test-quick test-cuda test-all benchmark bench lint
.NOTPARALLEL:
unexport PYTHONHOME PYTHONPATH

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 18

install: $(VENV)/installed ## Create the environment, and build and install mxloom in it

wheels: ## Download what `make install WHEELS=folder` needs on a machine without a network
	$(PYTHON) toolchain/wheels.py download "$(or $(WHEELS),dist/wheels)" $(WHEELS_ARGS)

generate: install ## Rewrite the bindings from the spec, and rebuild the library if it changed
	$(BIN)/mxloom generate
	@$(MAKE) --no-print-directory install

conform: generate ## Run the conformance suite in all five languages
	$(BIN)/mxloom conform $(CONFORM_ARGS)

test: lint ## Lint, then run every test but the exhaustive ones
	$(PYTEST) $(PYTEST_ARGS)

test-quick: install ## Run the tests that need only Python and C
	$(PYTEST) -m 'not slow and not exhaustive' $(PYTEST_ARGS)

test-cuda: install ## Run the tests of the CUDA path alone, on a GPU if there is one
	$(PYTEST) -m 'cuda and not exhaustive' $(PYTEST_ARGS)

test-all: lint ## Lint, then run every test
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[fuzz]'
	$(PYTEST) -m '' $(PYTEST_ARGS)

benchmark: install ## Time mxloom beside MXNet and PyTorch
ifeq ($(WHEELS),)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[benchmark]'
endif
	$(BIN)/python -m mxloom_benchmarks $(BENCHMARK_ARGS)

bench: ## Time only the seven large networks, beside MXNet, PyTorch and ONNX Runtime
	@$(MAKE) --no-print-directory benchmark BENCHMARK_ARGS="networks $(BENCHMARK_ARGS)"

lint: install ## Check style, types and layers, and that the generated files are current
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mxloom generate --check

$(BIN)/pip:
	$(PYTHON) toolchain/bootstrap.py $(VENV)

$(VENV)/installed: pyproject.toml $(NATIVE_SOURCES) | $(if $(WHEELS),,$(BIN)/pip)
ifeq ($(WHEELS),)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable $(PACKAGES)
else
	$(PYTHON) toolchain/wheels.py install "$(WHEELS)" $(VENV)
endif
	@# pip compiles nothing for an editable install, which would double the time to a first array.
	@$(BIN)/python -m compileall -q bindings/python/mxloom generator runtime/mxloom_runtime
	@touch $@
