PYTHON ?= python3
CLUSTER_TESTS ?= cluster
BIN := .venv/bin
RUNNABLE := .venv/runnable
INSTALLED := .venv/installed

.PHONY: run install test test-exhaustive test-cluster test-extras test-training test-install lint lock

## Start Egoboard. Pass flags as in `make run ARGS="--port 9000"`.
run: $(RUNNABLE)
	@sh scripts/system-packages graphics || true
	@PYTHONDONTWRITEBYTECODE= exec $(BIN)/egoboard up $(ARGS)

## Build .venv, which holds the `egoboard` command and the development tools.
install: $(INSTALLED)

## Files run in name order, which starts the long browser tests first.
test: $(INSTALLED)
	sh scripts/system-packages graphics chromium
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

test-exhaustive: $(INSTALLED)
	sh scripts/system-packages graphics chromium
	$(BIN)/pytest -n auto --maxprocesses 4 -m 'exhaustive and not cluster and not extras' --timeout 3600 $(ARGS)

## Starts its own PostgreSQL, Redis and SeaweedFS. EGOBOARD_FAULTS=200 makes the fault test long.
test-cluster: $(INSTALLED)
	sh scripts/system-packages graphics chromium servers
	@command -v weed >/dev/null || test -x .venv/seaweedfs/bin/weed || \
		micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/seaweedfs" -c conda-forge seaweedfs
	$(BIN)/pytest -o testpaths=tests/cluster -m '$(CLUSTER_TESTS)' $(ARGS)

## Inspect AI needs an older botocore than the lock's, so the extras get an environment of their own.
test-extras: $(INSTALLED)
	sh scripts/system-packages graphics
	$(PYTHON) -m venv .venv/extras
	.venv/extras/bin/python -m pip install --quiet -e '.[dev,data,inspect,openenv]'
	.venv/extras/bin/pytest -m extras tests/egoboard $(ARGS)

## TRL's trainers on the exports, and the literal Human's. It downloads PyTorch and SmolVLM-256M.
test-training: $(INSTALLED)
	sh scripts/system-packages graphics
	$(PYTHON) -m venv .venv/training
	.venv/training/bin/python -m pip install --quiet -e '.[dev,data]' 'trl>=1.21' peft num2words
	.venv/training/bin/pytest -m training tests/egoboard/data tests/training $(ARGS)

## Installs outside the checkout, and runs the main job there. FROM=git installs the last commit.
test-install: $(INSTALLED)
	sh scripts/system-packages graphics chromium
	sh scripts/test-install $(or $(FROM),wheel)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

## After a change of dependencies. Needs uv.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

define install
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Egoboard needs Python 3.11 or later. Try: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing dependencies. This takes under a minute, once."
	$(BIN)/python -m pip install --quiet --no-compile $(1) -e .
endef

# In place of pip's, which takes one core. A few files that nothing imports don't compile.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/(tests|pip)/' .venv/lib \
	taskpacks rubric egoworld egobench sim_worker webapp adjudication egoboard

# A first start needs few of the modules, so it does not wait for them all.
$(RUNNABLE): pyproject.toml requirements.lock
	$(call install,--constraint requirements.lock)
	@nice -n 19 $(COMPILE) >/dev/null 2>&1 &
	@touch $@

$(INSTALLED): pyproject.toml requirements.lock
	$(call install,--no-deps -r requirements.lock)
	@$(COMPILE) || true
	@touch $(RUNNABLE) $@
