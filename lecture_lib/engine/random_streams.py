"""Deriving every random number in a game from one seed, including those of a user's own code."""

import pickle
import random
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import islice
from threading import RLock
from types import FunctionType
from typing import Any
from zlib import crc32

import numpy as np

from lecture_lib.engine.snapshots import GENERATOR_TYPES, Snapshot

#: The generators behind the modules' functions, which are bound methods.
GLOBAL_GENERATORS = {
    module.__name__: vars(module)["random"].__self__ for module in (random, np.random)
}
GLOBAL_RNG_LOCK = RLock()
#: A longer list or dict is data, and would be slow to search for generators.
MAX_SEARCHED_ENTRIES = 100


def derive_seeds(seeds: np.random.SeedSequence, *key: int) -> np.random.SeedSequence:
    """Return the descendant of ``seeds`` at ``key``. Unlike ``spawn``, this keeps no count."""
    return np.random.SeedSequence(seeds.entropy, spawn_key=(*seeds.spawn_key, *key))


class RandomStreams(ExitStack):
    """A context in which users' generators are seeded. On exit the shared ones are restored."""

    def __init__(self, seeds: np.random.SeedSequence) -> None:
        super().__init__()
        self.seeds = seeds
        self._player_count = self._stream_count = 0
        self._seeded: dict[int, tuple[Any, bytes]] = {}
        self._shared_ids: list[int] = []

    def begin_player(self) -> None:
        """Switch to the next player's streams, which do not depend on the previous player."""
        self._player_count, self._stream_count = self._player_count + 1, 0

    def seed_shared(self, generators: dict[str, Any]) -> None:
        """Seed generators that outlive the game, each by its name, and restore them on exit."""
        self.enter_context(GLOBAL_RNG_LOCK)
        seeds = self._get_next_seeds()
        for name, generator in generators.items():
            self.callback(_set_rng_state, generator, _get_rng_state(generator))
            _seed_generator(generator, derive_seeds(seeds, crc32(name.encode())))
            self._shared_ids.append(id(generator))
        self._record_states(generators.values())

    def reseed_shared(self, key: int) -> None:
        """Move the shared generators to streams that depend on ``key`` alone."""
        for index, generator_id in enumerate(dict.fromkeys(self._shared_ids)):
            _seed_generator(self._seeded[generator_id][0], derive_seeds(self.seeds, 0, key, index))

    def seed_owned(self, generators: list[Any]) -> None:
        """Give a new stream to each generator that belongs to one state."""
        unseeded = [each for each in generators if id(each) not in self._seeded]
        for generator in unseeded:
            _seed_generator(generator, self._get_next_seeds())
        self._record_states(unseeded)

    def was_rng_used(self, *, shared_only: bool = False) -> bool:
        """Return whether a generator has advanced since it was seeded."""
        entries = (self._seeded[key] for key in (self._shared_ids if shared_only else self._seeded))
        return any(_serialise_rng_state(generator) != state for generator, state in entries)

    def has_duplicate_streams(self, generators: list[Any]) -> bool:
        """Return whether two of ``generators`` were created after seeding, and are equal."""
        unseeded = [each for each in generators if id(each) not in self._seeded]
        return len(set(map(_serialise_rng_state, unseeded))) < len(unseeded)

    def _get_next_seeds(self) -> np.random.SeedSequence:
        self._stream_count += 1
        return derive_seeds(self.seeds, self._player_count, self._stream_count)

    def _record_states(self, generators: Iterable[Any]) -> None:
        self._seeded |= {id(each): (each, _serialise_rng_state(each)) for each in generators}


def find_shared_generators(*roots: object) -> dict[str, Any]:
    """Return, by name, the generators that ``roots`` hold or that their code is likely to use.

    The search covers the attributes of their classes, the variables of their functions' modules
    and closures, and those variables' attributes or entries. A generator that it misses is not
    seeded, so ``run_isolation`` refuses the game as unrepeatable.
    """
    snapshot = Snapshot(roots)
    held = {f"held {index}": each for index, each in enumerate(snapshot.generators)}
    found = {id(each): (name, each) for name, each in (held | GLOBAL_GENERATORS).items()}
    visited: dict[int, object] = {}

    def list_variables(owners: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
        return [
            (f"{path}.{name}", value)
            for path, owner in owners
            for namespace in _list_namespaces(owner)
            if id(namespace) not in visited and visited.setdefault(id(namespace), namespace)
            for name, value in list(namespace.items())
        ]

    attributes = list_variables([("", r if isinstance(r, type) else type(r)) for r in roots])
    variables = list_variables([*attributes, *(("", each) for each in snapshot.functions)])
    for path, value in [*attributes, *variables, *list_variables(variables)]:
        value = value.bit_generator if type(value) is np.random.Generator else value
        if issubclass(type(value), GENERATOR_TYPES) and type(value) is not random.SystemRandom:
            found.setdefault(id(value), (path, value))
    return dict(found.values())


def _list_namespaces(owner: Any) -> list[Any]:
    if type(owner) is FunctionType:
        closure = {}
        for name, cell in zip(owner.__code__.co_freevars, owner.__closure__ or (), strict=True):
            with suppress(ValueError):  # the variable has no value yet
                closure[name] = cell.cell_contents
        defaults = dict(enumerate(owner.__defaults__ or ())) | (owner.__kwdefaults__ or {})
        return [closure | defaults, owner.__globals__]
    if type(owner) in (dict, list, tuple):
        entries = owner.items() if type(owner) is dict else enumerate(owner)
        return [dict(islice(entries, MAX_SEARCHED_ENTRIES))]
    owners = owner.__mro__ if issubclass(type(owner), type) else [owner]
    return [vars(each) for each in owners if type(each).__dictoffset__]


def _get_rng_state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    is_legacy = isinstance(generator, np.random.RandomState)
    return generator.get_state(legacy=False) if is_legacy else generator.state


def _set_rng_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.BitGenerator):
        generator.state = state
    else:
        (generator.set_state if hasattr(generator, "set_state") else generator.setstate)(state)


def _seed_generator(generator: Any, seeds: np.random.SeedSequence) -> None:
    if isinstance(generator, random.Random):
        generator.seed(seeds.generate_state(4).astype("<u4").tobytes())
    else:
        algorithm = getattr(np.random, _get_rng_state(generator)["bit_generator"])
        _set_rng_state(generator, algorithm(seeds).state)


def _serialise_rng_state(generator: object) -> bytes:
    return pickle.dumps(_get_rng_state(generator))
