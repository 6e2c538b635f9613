PYTHON ?= python3
BIN := .venv/bin
# A strict editable install links each file, so it is made again when the list of files changes.
FILES := $(firstword $(shell find schemas operators stream -type f ! -path '*__pycache__*' | sort | cksum))
INSTALL := $(BIN)/pip install --quiet --config-settings editable_mode=strict --editable

.PHONY: demo test lint

demo: .venv/product-$(FILES)
	$(BIN)/textseam demo

test: .venv/tools-$(FILES)
	$(BIN)/pytest

lint: .venv/tools-$(FILES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p textseam.schemas -p textseam.operators -p textseam.stream

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/product-$(FILES): pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/tools-$(FILES): pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[test,lint]'
	touch $@ .venv/product-$(FILES)
