# Everything is installed into .venv, with the versions in constraints.txt.
PYTHON ?= python3
BIN = .venv/bin
# A file's tests stay in one process, so that its fixtures are built once.
PYTEST = $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: install demo compiled test test-slow test-all lint current constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable . --group dev
	touch $@

demo: install
	$(BIN)/autograder demo

# The tests start hundreds of processes. With PYTHONDONTWRITEBYTECODE, each would compile the kit.
compiled: install
	$(BIN)/python -m compileall -q autograder

test: compiled
	$(PYTEST) -m "not slow"

test-slow: compiled
	$(PYTEST) -m slow --no-loadscope-reorder

test-all: compiled
	$(PYTEST) --no-loadscope-reorder

# Each assignment has modules with the same names, so mypy takes them one at a time.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy autograder hatch_build.py
	for folder in source/*/; do MYPYPATH=autograder/student $(BIN)/mypy $$folder || exit 1; done

current: install
	$(BIN)/autograder build --check

constraints: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.15 --upgrade --no-header --no-annotate \
		pyproject.toml --group dev --output-file constraints.txt
