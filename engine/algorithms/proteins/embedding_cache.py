"""Embeddings kept on disk, because each costs a fraction of a second. It holds no sequence and no name."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from ...errors import HalflabelError

_TABLE = """CREATE TABLE IF NOT EXISTS embeddings
    (model TEXT, sequence_hash BLOB, vector BLOB, checksum INTEGER, PRIMARY KEY (model, sequence_hash))"""


def path() -> Path:
    return user_cache_path("halflabel") / "embeddings.sqlite"


def size() -> int:
    """In bytes."""
    return path().stat().st_size if path().is_file() else 0


def clear() -> None:
    try:
        path().unlink(missing_ok=True)
    except OSError as error:
        raise HalflabelError(f"The embedding cache {path()} cannot be deleted: {error.strerror}.") from error


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    try:
        path().parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path(), timeout=30)) as database, database:
            database.execute(_TABLE)
            yield database
    except (OSError, sqlite3.DatabaseError) as error:
        raise HalflabelError(
            f"The embedding cache {path()} is damaged or cannot be written ({error}). Clear it on the Data page or "
            "with `halflabel cache --clear`, and check that its folder is writable. Composition needs no cache."
        ) from error


def _hash(sequence: str) -> bytes:
    return sha256(sequence.encode()).digest()


def read(model: str, sequences: Sequence[str]) -> dict[str, np.ndarray]:
    """The embeddings that are there, by sequence. One that fails its checksum counts as absent."""
    found = {}
    query = "SELECT CAST(vector AS BLOB), checksum FROM embeddings WHERE model = ? AND sequence_hash = ?"
    with _opened() as database:
        for sequence in sequences:
            for vector, checksum in database.execute(query, (model, _hash(sequence))):
                if vector and zlib.crc32(vector) == checksum:
                    found[sequence] = np.frombuffer(vector, "<f4")
    return found


def write(model: str, embeddings: Mapping[str, np.ndarray]) -> None:
    vectors = {_hash(sequence): vector.astype("<f4").tobytes() for sequence, vector in embeddings.items()}
    rows = [(model, key, vector, zlib.crc32(vector)) for key, vector in vectors.items()]
    with _opened() as database:
        database.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?)", rows)
