"""The global random generators, of which the judge and the student process each have their own."""

import contextlib
import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

# Called just before a generator is seeded, with its module and the arguments.
Listener = Callable[[str, tuple[Any, ...], dict[str, Any]], None]

# A library may keep a `seed` that it imported, which must tell whoever is listening by then.
_listeners: list[Listener] = []


def states() -> dict[str, Any]:
    _, key, *position = np.random.get_state()  # noqa: NPY002
    return {"random": random.getstate(), "numpy.random": (np.asarray(key).tobytes(), *position)}


@contextlib.contextmanager
def reported_to(listener: Listener) -> Iterator[None]:
    originals = random.seed, np.random.seed
    random.seed, np.random.seed = _reporting(random), _reporting(np.random)
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()
        random.seed, np.random.seed = originals


def _reporting(module: Any) -> Callable[..., None]:
    original = module.seed

    def seed(*args: Any, **kwargs: Any) -> None:
        for listener in _listeners:
            listener(module.__name__, args, kwargs)
        original(*args, **kwargs)

    return seed
