# The first interpreter that is new enough. Override with `make PYTHON=/path/to/python`.
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
TEST_TOOLS = $(shell grep -iE '^(pytest|hypothesis=|axe)' requirements-dev.txt)
MAIN_JOBS := tests/browser/test_main_jobs.py tests/pipeline tests/pages tests/evaluating/test_model.py

.PHONY: run install test test-both test-lowest check bench

run: install
	@$(BIN)/evalsite serve --demo $(ARGS)

install: .venv/installed

# A process for each core and one more, since browsers and servers often wait.
# A file's tests stay together, since some share a server. ARGS=-n0 uses one process.
test: .venv/installed-dev .venv/minilm/installed
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m pytest -n $$(( $$(getconf _NPROCESSORS_ONLN) + 1 )) --maxprocesses 8 --dist loadfile --no-loadscope-reorder $(ARGS)

# On SQLite, and again on a PostgreSQL and a Redis that it starts and stops.
test-both: .venv/installed-dev
	$(BIN)/python -m tests.with_services sh -c '$(MAKE) test && EVALSITE_TEST_ON=postgres $(MAKE) test'

# The main jobs, from a real server and browser to the commands, on the oldest dependencies that may be installed.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --requirement pyproject.toml \
		--extra judge --extra postgres --extra redis --editable .
	$(BIN)/uv pip freeze --quiet --python .venv/lowest --exclude-editable > .venv/lowest/versions.txt
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/versions.txt $(TEST_TOOLS)
	.venv/lowest/bin/python -m pytest -n 3 --dist loadfile $(MAIN_JOBS) $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy
	home=$$(mktemp -d); EVALSITE_HOME=$$home DATABASE_URL= $(BIN)/python manage.py makemigrations --check --dry-run; \
		status=$$?; rm -r $$home; exit $$status

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "Evalsite needs Python 3.11 or later, and found none on PATH." >&2; exit 2; }
	@echo "Installing into .venv, which takes about a minute the first time."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(PIP) --requirement requirements.txt --editable .
	@$(BIN)/python -m compileall -q evalsite evaluations dashboards
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(PIP) --requirement requirements-dev.txt
	@touch $@

# Kept apart, so that testing the extra does not switch it on for `make run`.
.venv/minilm/installed: .venv/installed requirements-minilm.txt
	@$(PIP) --upgrade --target .venv/minilm --requirement requirements-minilm.txt
	@touch $@
