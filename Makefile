PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
LIBRARIES := tests/node_modules/.package-lock.json
TOOLS := node_modules/.package-lock.json

.PHONY: demo test test-releases lint format spec

demo: $(INSTALLED)
	$(BIN)/promisecheck run reference --profile exact

test: $(INSTALLED) $(LIBRARIES)
	$(BIN)/pytest -n auto -m "not releases"

# The known bugs of published libraries, each found on the real release.
test-releases: $(INSTALLED) $(LIBRARIES)
	$(BIN)/pytest -n auto -m releases

lint: $(INSTALLED) $(TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npx biome ci --error-on-warnings
	npx tsc --project jsconfig.json

format: $(INSTALLED) $(TOOLS)
	$(BIN)/ruff format
	npx biome check --write

# Rewrites the rule tables of SPEC.md from the rules.
spec: $(INSTALLED)
	$(BIN)/python tests/spec_tables.py

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(LIBRARIES): tests/package-lock.json
	cd tests && npm ci

$(TOOLS): package-lock.json
	npm ci
