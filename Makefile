PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-unit bench lint generate

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Weir needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[sandbox,dev]'
	@touch $@

demo: setup
	$(BIN)/weir demo

# The tests in tests/sandbox mostly wait, so many run at once, whatever the number of cores.
test: test-unit
	$(BIN)/pytest tests/sandbox --numprocesses 8
	$(BIN)/pytest tests/alone
	$(BIN)/pytest --ignore tests/unit --ignore tests/sandbox --ignore tests/alone

test-unit: setup
	$(BIN)/pytest tests/unit

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: setup
	$(BIN)/python -m weir_cli.generate
