"""Faithful copies of a user's object, and lists of the arrays and generators inside it.

``copy.deepcopy`` detaches an array view from its base, and leaves a closure or a built-in method
bound to the original object. A copy made here keeps both connected to the copy.
"""

import copyreg
import operator
import pickle
import random
import sys
from collections import defaultdict
from functools import lru_cache
from io import BytesIO
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

GENERATOR_TYPES = (np.random.BitGenerator, np.random.RandomState, random.Random)


class Snapshot(pickle.Pickler):
    """A pickle of ``root``, which refers to its classes, modules and arrays by their ``id``."""

    def __init__(self, root: object) -> None:
        super().__init__(file := BytesIO())
        self.arrays: dict[int, Any] = {}
        self.shared: dict[int, object] = {}
        self.functions: list[FunctionType] = []
        self.generators: list[Any] = []
        #: Why parts of ``root`` could not be pickled. If there is a reason, it cannot be copied.
        self.errors: list[Exception] = []
        self.dump((root, self.generators))  # the list is complete by the time it is pickled
        self.data = file.getvalue()

    def create_copy(self) -> tuple[Any, list[Any]]:
        """Return a new copy of ``root``, and the generators inside that copy."""
        unpickler = _Unpickler(BytesIO(self.data))
        unpickler.references = self.shared | _copy_arrays(self.arrays)
        return unpickler.load()  # type: ignore[no-any-return]

    def persistent_id(self, item: Any) -> int | None:
        if type(item) is FunctionType:
            self.functions.append(item)
            if getattr(sys.modules.get(item.__module__), item.__name__, None) is item:
                self.shared[id(item)] = item
        elif isinstance(item, type | ModuleType | CodeType | Snapshot) or item is operator.getitem:
            self.shared[id(item)] = item
        elif type(item) is np.ndarray and not item.dtype.hasobject:
            self.arrays[id(item)] = item
        return id(item) if id(item) in self.shared or id(item) in self.arrays else None

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, FunctionType):
            self.shared[id(item.__globals__)] = item.__globals__
            arguments = item.__code__, item.__globals__, item.__name__, None, item.__closure__
            defaults = {"__defaults__": item.__defaults__, "__kwdefaults__": item.__kwdefaults__}
            return FunctionType, arguments, (vars(item), defaults)
        if isinstance(item, MethodType):
            self.shared[id(item.__func__)] = item.__func__
            return MethodType, (item.__func__, item.__self__)
        if hasattr(type(item), "cache_info"):  # a function under functools.cache
            return _create_cache, (item.__wrapped__, item.cache_parameters())
        if isinstance(item, np.ndarray) and item.ndim and not item.dtype.hasobject:  # a subclass
            view, attributes = (np.asarray(item), type(item)), get_attributes(item) or None
            return np.ndarray.view, view, attributes, None, None, _set_attributes
        try:
            if isinstance(item, CellType):
                return CellType, (), (None, {"cell_contents": item.cell_contents})
            reducer = copyreg.dispatch_table.get(type(item))
            reduction = reducer(item) if reducer else item.__reduce_ex__(4)
        except Exception as error:  # each type chooses its own exception
            self.errors.append(error)
            return tuple, ()
        if isinstance(item, GENERATOR_TYPES):
            self.generators.append(item)
        if isinstance(reduction, str):  # the name of a global, which need not be importable
            self.shared[id(item)] = item
            return operator.getitem, ([item], 0)
        return reduction


class _Unpickler(pickle.Unpickler):
    references: dict[int, object]

    def persistent_load(self, key: int) -> object:
        return self.references[key]


def get_attributes(item: object) -> dict[str, Any]:
    """Return an object's attributes by name, including those in inherited slots."""
    state: Any = object.__getstate__(item)
    parts = state if isinstance(state, tuple) else [state]
    return {name: value for part in parts for name, value in (part or {}).items()}


def _set_attributes(item: object, attributes: dict[str, Any]) -> None:
    vars(item).update(attributes)


def _create_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _copy_arrays(arrays: dict[int, Any]) -> dict[int, object]:
    """Copy the arrays so that those that share memory still do. Read-only memory is not copied."""
    views_by_owner, owners = defaultdict(list), {}
    for array in arrays.values():
        owner = base = array
        while (base := getattr(base, "base", None)) is not None:
            owner = base if isinstance(base, np.ndarray) else owner
        owners[id(owner)] = owner
        views_by_owner[id(owner)].append(array)
    copies: dict[int, object] = {}
    for key, views in views_by_owner.items():
        if not (owner := owners[key]).flags.writeable:
            copies |= {id(view): view for view in views}
        elif len(views) == 1:
            copies[id(views[0])] = views[0].copy("K")
        else:
            memory = owner.flatten("K")
            for view in views:
                offset = view.ctypes.data - owner.ctypes.data
                copies[id(view)] = np.ndarray(view.shape, view.dtype, memory, offset, view.strides)
    return copies
