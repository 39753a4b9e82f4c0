PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	@scripts/install-system-packages.sh run
	$(BIN)/evalreport run configs/flights.yaml

test: .venv/installed-dev
	@scripts/install-system-packages.sh test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --dist loadgroup

$(BIN)/pip:
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || scripts/install-system-packages.sh python
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
