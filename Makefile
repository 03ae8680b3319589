PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
export WEDGEWATCH_CHART_HOSTS := 127.0.0.1

# Without bytecode, each process that a test starts would compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint docs bench conformance conformance-creates chaos lock

install: $(INSTALLED)
	@$(BIN)/python -m compileall -q bot rules

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "wedgewatch needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile --quiet --disable-pip-version-check --constraint requirements.lock --editable '.[dev]'
	$(BIN)/wedgewatch tools install
	@touch $@

demo: install
	@$(BIN)/python -m scripts.demo

test: install
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 8 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python -m scripts.reference_docs

bench: install
	$(BIN)/python -m scripts.benchmark $(OPTIONS)

conformance: install
	$(BIN)/python -m scripts.conformance $(OPTIONS)

conformance-creates: install
	$(BIN)/python -m scripts.conformance.creates $(OPTIONS)

chaos: install
	$(BIN)/python -m scripts.chaos $(OPTIONS)

lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --all-extras pyproject.toml --output-file requirements.lock
