# Each target sets up what it needs in .venv. To choose the interpreter: make clean test PYTHON=python3.15
# The default is that of .python-version, or else python3 as it is outside this folder, where pyenv ignores that file.
WHERE := -c 'import sys; print(sys.executable)'
PYTHON ?= $(shell python$$(cat .python-version) $(WHERE) 2>/dev/null || (cd / && python3 $(WHERE)))
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -qq --no-compile --editable

.PHONY: demo test lint test-install clean

demo: .venv/has-driftnose
	@$(BIN)/driftnose demo

# One test process a core and one thread each, as more threads only slow small matrices down.
test: .venv/has-test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/python -m pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-install: .venv/has-packaging
	$(BIN)/python .ci/check_install.py

clean:
	rm -rf .venv

$(BIN)/pip: .python-version
	@"$(PYTHON)" -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Python 3.14 or later is needed. Name one with PYTHON=.")'
	"$(PYTHON)" -m venv --clear .venv

.venv/has-driftnose: pyproject.toml $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/has-%: pyproject.toml $(BIN)/pip
	$(INSTALL) ".[$*]"
	@touch $@
