"""The data sets that have a key: the bundled samples, and public sets that download on first use."""

from .download import paths
from .entries import ENTRIES, SAMPLE_FOLDER, Entry, symbols_of

__all__ = ["ENTRIES", "SAMPLE_FOLDER", "Entry", "paths", "symbols_of"]
