PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

test: $(BIN)/.dev
	$(BIN)/pytest

lint: $(BIN)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "error: Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -e .
	@touch $@

$(BIN)/.dev: $(BIN)/.installed
	$(BIN)/pip install --disable-pip-version-check --quiet -e '.[dev]'
	@touch $@
