"""The public names that lecture_lib imports on first use."""

import subprocess
import sys

import lecture_lib as ll


def test_importing_the_library_loads_numpy_alone():
    code = "import sys, numpy.random; before = set(sys.modules); import lecture_lib; "
    code += "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(loaded) - sys.stdlib_module_names - {"numpy"} == {"lecture_lib"}


def test_dir_lists_every_public_name():
    assert set(ll.__all__) <= set(dir(ll))
    assert all(hasattr(ll, name) for name in dir(ll))
