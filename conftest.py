"""Settings for every test, doctest and notebook that pytest runs."""

import os

import pytest

# Set before NumPy loads, and inherited by kernels: results then match the Makefile's builds, and
# NumPy's exp matches Numba's.
os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")

import lecture_lib
from lecture_lib.show.environment import STRICT_VARIABLE

os.environ[STRICT_VARIABLE] = "1"


def pytest_collectstart(collector):
    """Exclude text/html from nbval's comparison: it holds figures, and nbval skips images."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


@pytest.fixture(autouse=True, scope="session")
def _import_library_for_doctests(doctest_namespace):
    doctest_namespace["ll"] = lecture_lib


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"site", "wheel", "new_tab", "tool"} & set(getattr(item, "fixturenames", [])):
            item.add_marker("slow")
