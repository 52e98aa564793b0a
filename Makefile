PYTHON ?= python3
BIN := .venv/bin
LOCKED := --quiet --constraint requirements.lock
PIP := $(BIN)/python -m pip install --disable-pip-version-check $(LOCKED)
# uv is many times faster; pip knows the mirror that a closed network has set up for it.
install = $(BIN)/uv pip install --python $(BIN)/python $(LOCKED) --editable $(1) || $(PIP) --editable $(1)

# The tests start many processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint check-wheel corpus figures bench lock programs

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

corpus: .venv/development
	$(BIN)/python -m benchmarks.corpus $(ARGS)

figures: .venv/development
	$(call install,'.[bench]')
	$(BIN)/python -m benchmarks.real_files --peers $(ARGS)
	$(BIN)/python -m benchmarks.scan_tables
	$(BIN)/python -m benchmarks.html_accuracy
	$(BIN)/python -m benchmarks.html_suggestions
	$(BIN)/python -m benchmarks.search_accuracy
	$(BIN)/python -m benchmarks.nights --pages 100 --seed 7

bench: .venv/development
	$(call install,'.[bench]')
	$(BIN)/python -m benchmarks.speed $(ONLY)

lock: .venv/development
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		--extra all --extra dev --extra kerberos pyproject.toml --output-file requirements.lock

programs:
	sh scripts/install_programs.sh

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(PIP) uv

.venv/product: pyproject.toml requirements.lock | $(BIN)/uv
	$(call install,'.[all]')
	$(BIN)/python -m compileall -q portal_extract
	touch $@

# Kerberos support is compiled, so it is installed only where its headers are. Optimising it takes minutes.
.venv/development: export CFLAGS = -O0 -g0
DEVELOPMENT = ".[all,dev$$(command -v krb5-config >/dev/null && echo ,kerberos)]"
.venv/development: pyproject.toml requirements.lock | $(BIN)/uv programs
	$(call install,$(DEVELOPMENT))
	$(BIN)/python -m compileall -q portal_extract
	touch $@ .venv/product
