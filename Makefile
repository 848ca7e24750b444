PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test test-slow lint demo bench soak reference lock

install: .venv/installed

# Made once, so that a later install needs no PYTHON and cannot mix two interpreters.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "gugabobo needs Python 3.11 to 3.14: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

# uv comes from the lock file too, and uses the package index that pip is set to.
.venv/installed: requirements.lock pyproject.toml | $(BIN)/pip
	@awk '/^[^ ]/ { keep = /^uv==/ } keep' requirements.lock > .venv/uv.lock
	$(BIN)/python -m pip install --quiet --require-hashes -r .venv/uv.lock
	index=$${PIP_INDEX_URL:-$$($(BIN)/python -m pip config get global.index-url 2>/dev/null)}; \
	$(BIN)/uv pip install --quiet --python $(BIN)/python $${index:+--default-index "$$index"} \
		--compile-bytecode --require-hashes -r requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation --editable .
	@$(BIN)/python -m compileall -q gugabobo adapters
	@touch $@

run: install
	$(BIN)/gugabobo serve

test: install
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow"

test-slow: install
	$(BIN)/pytest -n 2 --dist worksteal -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: install
	$(BIN)/python -m tests.demo

bench: install
	$(BIN)/python -m benchmarks.speed

soak: install
	$(BIN)/python -m benchmarks.soak

# .env.example, docs/settings.md, docs/commands.md and the policy's JSON Schemas, from the code.
reference: install
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m gugabobo.config.policy.schema docs/schema

lock: install
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--generate-hashes --no-header --no-annotate --output-file requirements.lock >/dev/null
