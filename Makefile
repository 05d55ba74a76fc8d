PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slurm lint benchmark install

demo: install
	$(BIN)/python run.py -m study=quick
	@echo "To put the reseed command on your PATH: source $(BIN)/activate"

# The test processes fill the cores, and BLAS or OpenMP threads that spin slow the others down.
# pytest would compile every package that offers a plugin, so it is told which to load.
# Many tests start the command anew, so its modules are compiled once, beforehand.
test: .venv/dev-installed
	$(BIN)/python -m compileall -q src tests
	OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest -q \
		--disable-plugin-autoload -p xdist.plugin -p _hypothesis_pytestplugin \
		-n auto --maxprocesses 4 --dist worksteal

test-slurm: .venv/dev-installed
	$(BIN)/python -m tests.services slurm -- $(BIN)/pytest -q tests/study/test_cluster.py -k slurm

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/benchmark-installed
	$(BIN)/python -m benchmarks

install: .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/%-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@ .venv/installed
