PYTHON ?= python3
PIP_INSTALL = -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test lint benchmark constraints

install: .venv/.base

demo: .venv/.base
	.venv/bin/driftsight demo

test: .venv/.dev
	.venv/bin/pytest

lint: .venv/.dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

benchmark: .venv/.base .venv-peer/.installed
	@test -n "$(DATA)" || { echo "Set DATA to the folder that docs/benchmarks.md describes."; exit 2; }
	.venv/bin/python -m benchmarks.speed "$(DATA)"
	.venv/bin/python -m benchmarks.detection "$(DATA)"
	.venv/bin/python -m benchmarks.end_to_end "$(DATA)"
	.venv/bin/python -m benchmarks.install_size

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/python -m pip install --quiet ".[dev]"
	.venv-pins/bin/python -m pip list --format=freeze --exclude driftsight --exclude pip --exclude setuptools > constraints.txt
	rm -r .venv-pins

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit('driftsight needs Python 3.11 or later: make PYTHON=python3.12' if sys.version_info < (3, 11) else 0)"
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	.venv/bin/python $(PIP_INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	.venv/bin/python $(PIP_INSTALL) --editable ".[dev]"
	touch $@ .venv/.base

# alibi-detect holds numpy and Pillow back, so the peer has an environment of its own.
.venv-peer/.installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet --requirement $<
	touch $@
