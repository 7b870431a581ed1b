PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: demo test lint bench setup docs hosts

demo: $(UV)
	$(UV) sync --quiet --locked --no-dev --inexact --python $(PYTHON)
	$(BIN)/rulebound demo

setup: $(UV)
	$(UV) sync --quiet --locked --all-extras --python $(PYTHON)

test: setup
	$(BIN)/pytest -q -n 2 --dist worksteal $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

docs: setup
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

# Programs that some plug-ins are tested in. They are large, so their tests skip until this is run.
hosts: $(UV)
	$(PYTHON) -m venv .tools/trl
	.tools/trl/bin/pip install --quiet torch==2.13.0 'trl>=1.20,<2' --editable .
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .tools/proxy
	$(UV) pip install --quiet --python .tools/proxy 'litellm[proxy]>=1.90' --editable .
	npm install --prefix .tools/promptfoo --silent --no-audit --no-fund --omit=optional promptfoo@0.121.20
	cd .tools/promptfoo && npm install --silent --no-audit --no-fund --omit=optional $$(node -p \
		"'@libsql/' + process.platform + '-' + process.arch + (process.platform == 'linux' ? '-gnu@' : '@') + require('./node_modules/libsql/package.json').version")

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
