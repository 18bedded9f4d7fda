"""Splitting a parametrized test between `make test` and `make test-full`."""

import pytest

from course_tools.chapters import chapters


def select_core(values, *core_ids, get_id=str):
    """Return ``values`` as pytest parameters, exhaustive unless their id is in ``core_ids``."""
    values_by_id = {get_id(value): value for value in values}
    assert set(core_ids) <= set(values_by_id), f"{core_ids} are not all in {list(values_by_id)}."
    return [
        pytest.param(value, id=id, marks=[] if id in core_ids else [pytest.mark.exhaustive])
        for id, value in values_by_id.items()
    ]


def select_core_chapters(*core_stems):
    return select_core(chapters(), *core_stems, get_id=lambda path: path.stem)
