VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: all install check test lint benchmark reproduction

all: $(INSTALLED)
	$(BIN)/snakemake --cores all

install: $(INSTALLED)

check: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 -m "not slow"

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

benchmark: $(INSTALLED)
	$(BIN)/pip install --constraint envs/requirements.txt --editable '.[peers]'
	$(BIN)/python -m benchmarks

STUDY := --cores all --configfile presets/study.yaml
PUBLISHED := fig* classic* landscapes-reacher gain-sweep equal-skill behaviour batch-size
CHECKED := reacher walker-walk joint-reacher
TABLES := claims performance

# Refreshes the figures and tables behind docs/reproduction.md. The checks start from the study's trained agents.
reproduction: $(INSTALLED)
	$(BIN)/snakemake $(STUDY)
	cp $(PUBLISHED:%=results/study/figures/%.png) results/study/tables/*.csv docs/reproduction
	mkdir -p results/checks/gains results/checks/runs
	cp -R $(CHECKED:%=results/study/gains/%) results/checks/gains
	cp -R $(CHECKED:%=results/study/runs/%) results/checks/runs
	set -e; for name in checks stock; do \
	  $(BIN)/snakemake $(TABLES:%=results/$$name/tables/%.csv) $(STUDY) docs/reproduction/$$name.yaml; \
	  for table in $(TABLES); do cp results/$$name/tables/$$table.csv docs/reproduction/$$name-$$table.csv; done; \
	done

# A version manager may offer a python3.12 that does not run, so each candidate is tried.
$(INSTALLED): pyproject.toml envs/requirements.txt
	@for python in $(PYTHON) python3 python3.12 python3.11 python; do \
	  if $$python -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null; then \
	    test -x $(BIN)/pip || $$python -m venv $(VENV); exit $$?; \
	  fi; \
	done; \
	echo "actionscape needs Python 3.11 or 3.12, and found neither. Install one, or run: make PYTHON=/path/to/python" >&2; \
	exit 1
	$(BIN)/pip install --requirement envs/requirements.txt --editable .
	touch $@
