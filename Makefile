PYTHON ?= python3
BIN := .venv/bin
# Notebook kernels start as "python", which must be this environment's.
export PATH := $(CURDIR)/$(BIN):$(PATH)
READY := .venv/installed
SITE := _build/html
PORT ?= 8000
STRICT := --warningiserror --keep-going

.PHONY: book pages lite serve lab pdf quick test test-full tools lint refresh bench

# With AVX-512, NumPy's exp can differ from the C library's in the last bit. A long game magnifies
# that into other draws, and so into other last digits than the stored outputs have.
book pages pdf refresh: export NPY_DISABLE_CPU_FEATURES := X86_V4 AVX512_ICL AVX512_SPR

# Every page is written anew, but only a chapter whose code or library has changed is run again.
book: $(READY)
	$(BIN)/python book/scripts/install_cell.py
	rm -rf $(SITE)
	$(MAKE) --no-print-directory pages
	$(MAKE) --no-print-directory lite

# Sphinx warns about a page only when it reads it, so after a failure it must read them all again.
pages:
	$(BIN)/jupyter-book build . $(STRICT) || { rm -f _build/.doctrees/environment.pickle; exit 1; }

lite:
	$(BIN)/python book/scripts/lite.py

serve: $(READY) $(SITE)/index.html
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory $(SITE) $(PORT)

$(SITE)/index.html: | $(READY)
	$(MAKE) book

lab: $(READY)
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks

# This typesets the outputs that `book` has just computed.
pdf: book
	rm -rf _build/latex
	$(BIN)/jupyter-book build . --builder latex $(STRICT)
	latexmk -cd -pdflua -silent -halt-on-error _build/latex/book.tex
	@echo "The PDF is _build/latex/book.pdf"

quick: lint
	$(BIN)/pytest --numprocesses=auto --quiet -m "not slow and not exhaustive"

test: lint book
	$(BIN)/pytest --numprocesses=auto --nbval --nbval-current-env -m "not exhaustive"

test-full: test
	$(BIN)/pytest --numprocesses=auto -m exhaustive

# For the optional tests. Pyodide's version is the one that JupyterLite's kernel asks for.
tools: $(READY)
	npm install --silent --no-save --prefix .tools axe-core@4.14.1 pyodide@314.0.8 \
	  typescript@7.1.2 @biomejs/biome@2.6.12
	$(BIN)/python book/scripts/local_pyodide.py
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/actionlint --channel conda-forge actionlint

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

refresh: $(READY)
	$(BIN)/python book/scripts/refresh.py $(or $(NOTEBOOKS),$(wildcard notebooks/*.ipynb notebooks/solutions/*.ipynb))

bench: .venv-bench/installed book
	.venv-bench/bin/python tests/benchmarks/peers.py
	$(BIN)/python tests/benchmarks/paths.py
	$(BIN)/python tests/benchmarks/chapters.py
	$(BIN)/python tests/benchmarks/page.py
	$(BIN)/python tests/benchmarks/grading.py
	$(BIN)/python tests/benchmarks/workflow.py $(COMMITS)

# The list is complete, but for jsonschema's optional rfc3987-syntax, which would add a second to
# every import of nbformat.
$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt --editable .
	touch $@

.venv-bench/installed: tests/benchmarks/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --requirement $< --editable '.[fast]'
	touch $@
