PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo test test-gpu drills

demo: .venv/serving.installed
	$(BIN)/atc-intent parse demo/transmissions.txt
	$(BIN)/atc-intent review demo/readbacks.txt

test: .venv/development.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

test-gpu: .venv/development.installed
	$(BIN)/pytest -rsP tests/gpu
	$(BIN)/atc-intent bench --quick --device cuda

drills: .venv/development.installed
	$(BIN)/python -m atc_intent_loadtest.drills

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/serving.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/development.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[train,ltp,dev]'
	touch $@ .venv/serving.installed
