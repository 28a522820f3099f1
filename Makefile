PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
OLDEST := .venv-oldest
SAMPLE := assets/sample-news.csv --date-field published --title-field title --keep url,title

.PHONY: run test test-oldest lint gpu install

# The sample needs few steps. `spacy project run all` alone trains until dev stops improving.
run: $(READY)
	$(BIN)/python -m spacy project run all . --vars.max_steps 1500
	$(BIN)/python -m scripts.demo packages
	$(BIN)/gtn-ed incidents $(SAMPLE)
	$(BIN)/gtn-ed incidents $(SAMPLE) -o incidents.html

test: $(READY)
	$(BIN)/python -m pytest -q -n 2 --dist loadfile

# Every dependency at its lower bound. Needs Python 3.11, for which they all have wheels.
test-oldest:
	$(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/python -m pip install --quiet -c requirements-oldest.txt -e ".[dask,parquet]" pytest hypothesis "setuptools>=70.1"
	$(OLDEST)/bin/python scripts/install_pipeline.py en_core_web_sm
	$(OLDEST)/bin/python -m pytest -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Needs CuPy, and CASIE from `spacy project run convert-casie`.
gpu: $(READY)
	$(BIN)/python -c "from spacy_gtn_ed._cli._gpu import select_gpu; select_gpu(0)"
	$(BIN)/python -m pytest -q -m gpu
	$(BIN)/python -m spacy project run install-vectors
	$(BIN)/python -m spacy project run speed . --vars.gpu_id 0

install: $(READY)

$(READY): requirements.txt setup.cfg
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed: set PYTHON.')"
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	$(BIN)/python scripts/install_pipeline.py en_core_web_sm
	touch $@
