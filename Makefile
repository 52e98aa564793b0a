PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

# The tests start many processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint check-wheel bench lock programs

demo: .venv/product
	$(BIN)/portal-extract demo

test: .venv/development
	$(BIN)/pytest --numprocesses auto --dist loadfile --quiet

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

check-wheel: .venv/development
	$(BIN)/python scripts/check_wheel.py

bench: .venv/development
	$(INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed $(ONLY)

lock: .venv/development
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		--extra all --extra dev --extra kerberos pyproject.toml --output-file requirements.lock

programs:
	sh scripts/install_programs.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[all]'
	$(BIN)/python -m compileall -q portal_extract
	touch $@

# Kerberos support is compiled, so it is installed only where its headers are.
.venv/development: pyproject.toml requirements.lock | $(BIN)/python programs
	$(INSTALL) --editable ".[all,dev$$(command -v krb5-config >/dev/null && echo ,kerberos)]"
	$(BIN)/python -m compileall -q portal_extract
	touch $@ .venv/product
