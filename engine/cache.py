"""The one cache: keyed by content, bounded in bytes, and shared by all threads.

Because a key is a hash of the arguments' content, one user's entry can only ever answer a call that
would have computed the very same value.
"""

import dataclasses
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
import xxhash
from cachetools import LRUCache
from scipy.sparse import issparse

P = ParamSpec("P")
T = TypeVar("T")


def _leaves(value: Any) -> Iterator[Any]:
    """The arrays and plain values inside `value`, with markers that keep its structure apart."""
    if isinstance(value, str | int | float) or (isinstance(value, np.ndarray) and value.dtype.kind not in "OT"):
        yield value  # the commonest, ahead of the slower tests
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield type(value).__name__
        for field in dataclasses.fields(value):
            yield from _leaves(getattr(value, field.name))
    elif isinstance(value, Mapping):
        yield from _leaves(sorted(value.items(), key=lambda item: item[0]))
    elif isinstance(value, list | tuple):
        yield len(value)
        for item in value:
            yield from _leaves(item)
    elif issparse(value):
        rows = value.tocsr()
        yield from _leaves((rows.shape, rows.data, rows.indices, rows.indptr))
    elif isinstance(value, np.ndarray):
        yield from _leaves(value.tolist())
    else:
        yield value


def digest(*values: Any) -> str:
    """A hash of arrays, text and numbers, and of any lists, mappings or dataclasses of them."""
    state = xxhash.xxh3_128()
    for leaf in _leaves(values):
        if isinstance(leaf, np.ndarray):
            state.update(f"{leaf.dtype.str}{leaf.shape}".encode())
            state.update(np.ascontiguousarray(leaf).reshape(-1).view(np.uint8).data)
        elif isinstance(leaf, bytes):
            state.update(b"%d:" % len(leaf))
            state.update(leaf)
        elif leaf is None or isinstance(leaf, str | int | float | np.generic):
            state.update(repr(leaf.item() if isinstance(leaf, np.generic) else leaf).encode() + b"\0")
        else:
            raise TypeError(f"a {type(leaf).__name__} has no content hash")
    return state.hexdigest()


_LIMIT = int(os.environ.get("HALFLABEL_CACHE_MB", "512")) * 2**20
# The room is meant for large kernels. Small fits count as this much, so that old ones go long before they fill it.
_SMALLEST = 2**19
_store: LRUCache[str, tuple[Any, int]] = LRUCache(_LIMIT, getsizeof=lambda kept: kept[1])  # each value with its bytes
_lock = threading.Lock()


def remember(key: str, compute: Callable[[], T]) -> T:
    """The value stored under `key`, computed on first use. Its arrays are shared, so they are read-only.

    No lock is held while computing, so that nobody waits for another user's work, out of reach of Cancel.
    """
    with _lock:
        if kept := _store.get(key):
            return cast(T, kept[0])
    value, size = compute(), 0
    for leaf in _leaves(value):
        if isinstance(leaf, np.ndarray):
            leaf.flags.writeable = False
        size += leaf.nbytes if isinstance(leaf, np.ndarray) else sys.getsizeof(leaf)
    if (size := max(size, _SMALLEST)) <= _LIMIT / 2:  # a giant would only push out everything else
        with _lock:
            _store[key] = value, size
    return value


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember a pure function's results by the content of its arguments."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        key = digest(function.__module__, function.__qualname__, args, kwargs)
        return remember(key, lambda: function(*args, **kwargs))

    return wrapper


def clear() -> None:
    with _lock:
        _store.clear()
