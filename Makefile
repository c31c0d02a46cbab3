PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
COURIER := src/relrl/examples/courier

.PHONY: demo test lint clean

demo: $(VENV)/installed
	@mkdir -p build
	@printf '\n== Solve a problem with 1000 parcels, and keep the policy that is learned from its parts\n'
	$(BIN)/relrl solve $(COURIER)/domain.pddl $(COURIER)/large/p2.pddl -o build/plan.txt --save build/courier.relrl
	@head -n 5 build/plan.txt; echo ...
	@printf '\n== Read the policy\n'
	$(BIN)/relrl explain build/courier.relrl
	@printf '\n== Check the plan\n'
	$(BIN)/relrl check $(COURIER)/domain.pddl $(COURIER)/large/p2.pddl --plan build/plan.txt

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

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
