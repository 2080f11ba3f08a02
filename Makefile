PYTHON ?= python3
BIN := .venv/bin
PIP_FLAGS := --disable-pip-version-check
DEMO_TASK := hidden-common3-private6-seed2-001

.PHONY: demo test lint reference

demo: $(BIN)/.installed
	@echo "1. Real calls, made now. Three agents answer one question, and each holds only some of the facts."
	@echo "   The facts that they all hold point to a wrong answer, the decoy."
	@echo
	@$(BIN)/deliberate run configs/demo.toml --out results/demo-team
	@echo
	@echo "2. A replay of those calls: the team when it shares its notes, and the same team when it does not."
	@echo
	@$(BIN)/deliberate replay results/demo-team $(DEMO_TASK)/ALWAYS+rounds=1/0 --against $(DEMO_TASK)/NEVER+rounds=1/0
	@echo
	@echo "3. One team proves nothing. This is a stored study of the same model. Your two runs are not in it."
	@echo
	@$(BIN)/deliberate curve results/hidden-study --out results/demo-team/stored-study.png
	@echo
	@echo "That is a small model, and says nothing about Claude. To run a study of your own, see docs/tutorial.md."

reference: $(BIN)/.installed
	$(BIN)/python -m benchmarks.reference

test: $(BIN)/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: $(BIN)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

$(BIN)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "error: Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install $(PIP_FLAGS) -e .
	@touch $@

$(BIN)/.dev: $(BIN)/.installed
	$(BIN)/pip install $(PIP_FLAGS) --quiet -e '.[dev]'
	@touch $@
