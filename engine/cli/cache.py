"""The command `cache`, which shows or clears the embeddings that are kept on disk."""

import argparse
from typing import Any


def _cache(arguments: argparse.Namespace) -> None:
    from ..algorithms.proteins import embedding_cache

    size = embedding_cache.size() / 1e6
    if arguments.clear:
        embedding_cache.clear()
    print(f"{'Cleared' if arguments.clear else 'Protein embeddings take'} {size:.1f} MB in {embedding_cache.path()}")


def register(commands: Any) -> None:
    parser = commands.add_parser("cache", help="show or clear the protein embeddings that are kept on disk")
    parser.add_argument("--clear", action="store_true", help="delete them; they are computed again when needed")
    parser.set_defaults(handle=_cache)
