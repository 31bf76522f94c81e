PYTHON ?= python3
CACHE ?= $(HOME)/.cache/tracejury
LLAMA_SERVER ?= llama-server
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
FORMAT_CSS := $(BIN)/css-beautify --indent-size 2 --end-with-newline --space-around-combinator

# With no bytecode kept, each test process would compile everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install install-dev test test-judge test-s3 test-inspect pictures bench lint format pins wheels

run: install
	$(BIN)/tracejury serve --demo $(ARGS)

install: .venv/installed

install-dev: .venv/installed-dev

# One process for each core. ARGS="-n 0" runs in a single one, as a debugger needs.
test: .venv/installed-dev
	$(BIN)/pytest -n logical --maxprocesses 8 --dist worksteal $(ARGS)

# The judge's protocol against a real server. Needs llama.cpp, and downloads a small model.
test-judge: .venv/installed-dev $(CACHE)/smollm2.gguf
	LLAMA_SERVER=$(LLAMA_SERVER) LLAMA_MODEL=$(CACHE)/smollm2.gguf $(BIN)/pytest tests/optional/test_judge_on_llama_cpp.py

$(CACHE)/smollm2.gguf:
	$(PYTHON) -m venv $(CACHE)/convert
	$(CACHE)/convert/bin/pip install --quiet gguf safetensors huggingface_hub
	$(CACHE)/convert/bin/python tests/optional/to_gguf.py $@

# Needs SeaweedFS's `weed` on PATH.
test-s3: .venv/installed-dev
	$(BIN)/pytest tests/optional/test_s3.py

# The Inspect reader against logs that the real Inspect writes, with a mock model. Only its install needs a network.
test-inspect: .venv/installed-dev $(CACHE)/inspect/bin/inspect
	INSPECT_PYTHON=$(CACHE)/inspect/bin/python $(BIN)/pytest tests/optional/test_real_inspect.py

$(CACHE)/inspect/bin/inspect:
	$(PYTHON) -m venv $(CACHE)/inspect
	$(CACHE)/inspect/bin/pip install --quiet inspect-ai

# The manual's pictures, from the demo. Needs Chromium and pngquant, and looks best with the font Inter.
pictures: .venv/installed-dev
	$(BIN)/pytest tests/browser/test_the_demo_in_a_browser.py -k walkthrough --pictures=docs/pictures
	pngquant --force --ext .png --strip --nofs 128 docs/pictures/*.png

# Wants a quiet machine. TRACES is a native JSON Lines file to use as the workload, and CODING a file of coding runs.
bench: .venv/installed-dev
	for name in reading_memory refusals screenshots export audit live fields overview detectors \
		triage labelling write_lock downloads timeline gate; do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || exit; \
	done
	$(BIN)/python -m benchmarks.coding $(CODING)
	for name in load scale team; do echo "== $$name"; $(BIN)/python -m benchmarks.$$name $(TRACES) || exit; done

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djangofmt --check templates
	for sheet in static/css/*.css; do $(FORMAT_CSS) $$sheet | diff -u $$sheet - || exit; done
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/djangofmt templates
	$(FORMAT_CSS) --replace static/css/*.css

# Needs uv. Add ARGS=--upgrade to move to newer releases.
pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

wheels: .venv/installed-dev
	.ci/wheels.sh

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	$(BIN)/python -m compileall -q ingest scoring reviewer tracejury
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
