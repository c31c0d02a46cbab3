PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
WORKSHOP := src/relrl/examples/workshop

.PHONY: demo test lint clean

demo: $(VENV)/installed
	@mkdir -p build
	@printf '\n== Learn from reward alone, on problems with 1 to 4 parts\n'
	$(BIN)/relrl train $(WORKSHOP)/domain.pddl $(WORKSHOP)/small --episodes 1000 -o build/workshop.relrl
	@printf '\n== Solve a problem with 40 parts: one run of the policy, no search\n'
	$(BIN)/relrl solve build/workshop.relrl $(WORKSHOP)/domain.pddl $(WORKSHOP)/large/p2.pddl --no-search -o build/plan.txt
	@head -n 5 build/plan.txt; echo ...
	@printf '\n== Check the plan\n'
	$(BIN)/relrl check $(WORKSHOP)/domain.pddl $(WORKSHOP)/large/p2.pddl --plan build/plan.txt

test: $(VENV)/installed-dev
	$(BIN)/pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) build dist

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "relrl needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
