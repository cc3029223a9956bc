# `make demo` and `make test` each set up what they need.
PYTHON ?= $(shell command -v python3.11 || command -v python3.12 || echo python3)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint test-wheel install gl

demo: gl
	$(BIN)/gazelab demo

test: $(VENV)/.dev gl
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-wheel: $(VENV)/.dev gl
	.ci/wheel $(VENV)

install: $(VENV)/.installed

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(INSTALL) ".[dev]"
	@touch $@

# Where rendering fails, install Debian's GL if that needs no password, and else say how to.
gl: install
	@$(BIN)/gazelab doctor >/dev/null 2>&1 || { \
	  if [ "$$(id -u)" != 0 ]; then sudo="sudo -n"; fi; \
	  if $$sudo apt-get --version >/dev/null 2>&1; then \
	    $$sudo apt-get update -qq && $$sudo apt-get install -y -qq \
	      $$($(BIN)/python -c 'from gazelab import gl; print(gl.DEBIAN_PACKAGES)'); \
	  fi; \
	  $(BIN)/gazelab doctor; }
