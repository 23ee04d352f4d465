"""BIOM tables of microbes by samples: version 2 on HDF5, as in QIIME 2's .qza, and version 1 in JSON."""

import json
import re
from typing import Any

import pandas as pd

from ....errors import extra
from ...receipt import Receipt
from ..files import HDF5, File, damage_reported
from ..format import Format
from ..table import Table
from . import hdf5
from .annotated import AnnotatedMatrix, check_stored


def _lowest_rank(taxonomy: Any) -> str:
    """g__Blautia for k__Bacteria; ...; g__Blautia; s__."""
    ranks = taxonomy.split(";") if isinstance(taxonomy, str) else taxonomy or []
    return next((rank.strip() for rank in reversed(ranks) if rank.strip() and not rank.endswith("__")), "")


def _parsed(file: File) -> Any:
    with extra("biom", file.name):
        import biom

    if file.head.startswith(HDF5):
        with hdf5.opened(file, "a BIOM file") as store:
            hdf5.compressed_rows(file.name, store["sample/matrix"], store.attrs["shape"].tolist()[::-1])  # checks it
            return biom.Table.from_hdf5(store)
    with damage_reported(file.name, "a BIOM file"):
        content = json.loads(file.text())
        check_stored(file.name, content["shape"], len(content["data"]))
        return biom.Table.from_json(content)


def _read(file: File, _: Receipt) -> Table:
    parsed = _parsed(file)
    samples = pd.DataFrame(list(map(dict, parsed.metadata() or ())) or None, index=parsed.ids())
    microbes = pd.DataFrame(index=parsed.ids("observation"))
    taxa = [_lowest_rank(facts.get("taxonomy")) for facts in parsed.metadata(axis="observation") or ()]
    if any(taxa):
        microbes["symbol"] = taxa
    return AnnotatedMatrix(parsed.matrix_data.T, samples, microbes).table(file.name).hinted(transform="clr")


def _recognises(file: File) -> bool:
    if re.match(rb"\s*\{", file.head):
        return file.suffix == ".biom" or b"Biological Observation Matrix" in file.head
    return hdf5.holds(file, lambda store: "observation/matrix" in store)


FORMAT = Format(_recognises, _read)
