PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready
# More workers than two cores, since many tests mostly wait for a process or a deadline.
PARALLEL := -n 4 --dist worksteal

.PHONY: demo test test-real lint docs commands bench faults fuzz constraints

# It installs only what the demo needs, so that it starts quickly and on any Python that Wardkeep supports.
demo: $(BIN)/uv
	@$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt -e . mcp
	@$(BIN)/python examples/demo.py

test: lint
	$(BIN)/pytest -q $(PARALLEL) -m 'not slow'

test-real: docs
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/pytest -q $(PARALLEL) --cold
	$(BIN)/pytest -q tests/real

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Builds the manual into site/, and fails on a broken link or anchor. `.venv/bin/mkdocs serve` then shows it.
docs: $(READY)
	$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt --group docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

# Writes docs/commands.md from the commands' own help.
commands: $(READY)
	$(BIN)/python -m tests.docs.reference

bench: $(READY)
	@$(BIN)/python -m benchmarks.targets

SEED ?= 1
faults: $(READY)
	$(BIN)/python -m tests.support.faults $(SEED) 264

# Seconds of CPU time for each target. TARGETS names some of those in tests/fuzz/targets.py.
FUZZ_SECONDS ?= 20
fuzz: $(READY)
	$(BIN)/uv pip install -q --python $(BIN)/python --group fuzz
	$(BIN)/python -m tests.fuzz $(FUZZ_SECONDS) $(TARGETS)

# Pins the development versions again, after a change to pyproject.toml.
constraints:
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --group dev --group docs --universal --python-version 3.11 \
		--no-header --no-annotate -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check uv

$(READY): pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -c constraints.txt \
		-r pyproject.toml --all-extras --group dev -e .
	touch $@
