PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
COURIER := src/relrl/examples/courier
OLDEST_TESTS ?= tests/base/test_bundles.py tests/logic tests/cli/test_commands.py tests/cli/test_console.py \
	tests/experiments/test_plots.py tests/regressors/test_kbr.py tests/worlds/pddl/test_reader.py

.PHONY: demo test test-oldest lint clean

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

# Some quick tests, with the lower bound of each dependency and without the extras.
test-oldest:
	$(PYTHON) -m venv --clear build/oldest
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > build/oldest/bounds.txt
	build/oldest/bin/python -m pip install --quiet --disable-pip-version-check --editable . \
		--constraint build/oldest/bounds.txt hypothesis pytest
	build/oldest/bin/pytest $(OLDEST_TESTS)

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
