# Each target sets up what it needs in .venv. PYTHON=/path/to/python3 chooses the interpreter.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3.14; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: demo test lint lock

demo: .venv/installed
	@$(BIN)/menshen demo

test: lint
	PATH="$$PWD/$(BIN):$$PATH" $(BIN)/pytest -n 3 --dist loadscope --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Keeps the versions that still fit. To upgrade them all, delete the two files first.
lock: | $(BIN)/uv
	$(COMPILE) --output-file requirements.lock
	$(COMPILE) --extra dev --constraints requirements.lock --output-file requirements-dev.lock

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing Menshen into .venv"
	@$(BIN)/pip install --quiet --requirement requirements.lock --editable .
	@$(BIN)/python -m compileall -q app workers
	@touch $@

.venv/installed-dev: pyproject.toml requirements-dev.lock | $(BIN)/pip
	@echo "Installing Menshen and its development tools into .venv"
	@$(BIN)/pip install --quiet --requirement requirements-dev.lock --editable '.[dev]'
	@$(BIN)/python -m compileall -q app workers
	@touch $@ .venv/installed

$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install --quiet uv

$(BIN)/pip:
	$(or $(PYTHON),$(error Menshen needs Python 3.11 or newer; name one with PYTHON=/path/to/python3)) -m venv .venv
