"""What a format has to provide, and what a set of files comes to."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...errors import HalflabelError
from ..receipt import Receipt
from .files import File
from .grid import CellGrid
from .table import Table

DATABASES = ("sp", "tr", "gi", "ref", "gb", "emb", "dbj", "pdb", "lcl", "gnl")  # a name may start with these


class FastaRecord(NamedTuple):
    name: str
    file: str
    header: str

    @property
    def aliases(self) -> list[str]:
        """UniProt's sp|P04637|P53_HUMAN answers to either part and to its gene, NP_000537.3 to NP_000537."""
        first, *parts = self.name.split("|")
        parts = parts if first in DATABASES else [first, *parts]
        return [*filter(None, parts), *re.findall(r" GN=(\S+)", self.header), re.sub(r"\.\d\d?$", "", self.name)]


@dataclass
class Proteins:
    sequences: dict[str, str] = field(default_factory=dict)
    pssms: dict[str, np.ndarray] = field(default_factory=dict)
    ready: dict[str, np.ndarray] = field(default_factory=dict)  # the user's own features, in place of sequences
    ready_names: tuple[str, ...] = ()
    listings: list[FastaRecord] = field(default_factory=list)  # as in the files; `sequences` holds their aliases too

    @property
    def names(self) -> set[str]:
        return {*self.sequences, *self.ready}

    def add(self, file: str, name: str, sequence: str, header: str = "") -> None:
        self.listings.append(FastaRecord(name, file, header or name))
        if self.sequences.setdefault(name, sequence) != sequence:
            raise HalflabelError(f"{file} has two different sequences called {name}. Rename one.")


@dataclass
class Contents:
    table: Table  # the measurements
    proteins: Proteins
    sheets: list[Table] = field(default_factory=list)  # other files, which must join


@dataclass
class Layers:
    """A file with several matrices of the same samples. Only the chosen one is read."""

    file: str
    names: list[str]
    peek: Callable[[], dict[str, np.ndarray]]  # a few values of each that holds measurements, the main one first
    read: Callable[[str], Table]


@dataclass(frozen=True)
class Format:
    recognises: Callable[[File], bool]
    read: Callable[[File, Receipt], Table | CellGrid | Layers] | None = None
    suffixes: tuple[str, ...] = ()  # they count only if no format recognises the content
    size: Callable[[File], float] = lambda _: math.inf  # in measurements: the largest file is the main table
    read_sheet: Callable[[File, Receipt], Table | CellGrid | None] | None = None  # as a sample sheet
    companions: Callable[[File, Sequence[File]], list[File]] = lambda *_: []  # of the other files, those that it needs
    amend: Callable[[File, Contents, Receipt], None] | None = None  # for a file that only describes the main table


def begins(*magic: bytes) -> Callable[[File], bool]:
    return lambda file: file.head.startswith(magic)


def opens_with(pattern: str) -> Callable[[File], bool]:
    return lambda file: bool(re.search(pattern, file.start.replace("\r", "\n")))
