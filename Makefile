PYTHON ?= $(shell python3.11 -c '' 2>/dev/null && echo python3.11 || echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo install test lint constraints

# Options go in ARGS: make demo ARGS=--policy, or ARGS=--us-covid
demo: .venv/installed
	$(BIN)/whatif demo $(ARGS)

install: .venv/installed

test: .venv/developed
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/developed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "whatif needs Python 3.11. Name one with PYTHON=.")'
	@echo "Installing into .venv. The first time takes a few minutes."
	$(PYTHON) -m venv .venv
	$(INSTALL) torch
	$(INSTALL) -e .
	@touch $@

.venv/developed: .venv/installed
	$(INSTALL) -e '.[dev]'
	@touch $@

# Run it after changing pyproject.toml. Each build of torch pins its own GPU libraries.
constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/python -m pip install --quiet -e '.[dev,benchmarks]'
	build/constraints/bin/python -m pip freeze --exclude-editable > build/frozen.txt
	sed -E -e 's/\+.*//' -e '/^(nvidia|cuda|triton)/d' build/frozen.txt > constraints.txt
