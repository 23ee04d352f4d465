"""Named sets of genes, from a GMT file or the bundled Gene Ontology, and which features are those genes."""

import functools
import lzma
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.dataset import Dataset
from ..data.formats.files import File
from ..errors import HalflabelError

GO_HUMAN = "go-human"
MOST_BYTES = 100 * 2**20
GENE_SHARE = 0.25  # of the names must be genes' for the features to count as genes
# Ensembl, probe sets of Affymetrix and Illumina, and the systematic names of yeast, Arabidopsis, fly and worm.
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{11}.*|.+_at|ILMN_\d+|Y[A-P][LR]\d{3}[WC].*|AT[1-5MC]G\d{5}|FBgn\d+|WBGene\d+")
_BUNDLED = Path(__file__).with_name("gene_ontology")


@dataclass(frozen=True, eq=False)
class GeneSets:
    source: str  # in words, for a sentence
    sets: Mapping[str, frozenset[str]]  # genes in capitals, so that a mouse's Cd19 meets a human's CD19


def gene_sets(source: str | Path) -> GeneSets:
    """The bundled sets, or those of a GMT file."""
    if str(source) == GO_HUMAN:
        return _go_human()
    path = Path(source)
    if not path.is_file():
        raise HalflabelError(f"There is no file {path}. Name a GMT file, or {GO_HUMAN}.", flag="--gene-sets")
    with path.open("rb") as file:
        return read_gmt(path.name, file.read(MOST_BYTES + 1))


def read_gmt(name: str, content: bytes) -> GeneSets:
    """A line per set: its name, a description and its genes, with tabs between."""
    if len(content) > MOST_BYTES:
        raise HalflabelError(f"{name} is larger than {MOST_BYTES // 2**20} MB, the limit for gene sets.")
    sets: dict[str, frozenset[str]] = {}
    for number, line in enumerate(File(name, content, name).text().splitlines(), start=1):
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if not any(cells) or (line.startswith("#") and len(cells) < 3):
            continue
        if len(cells) < 2 or not cells[0]:
            raise HalflabelError(
                f"{name}, line {number} is no gene set. In a GMT file each line has a set's name, a description and "
                "its genes, with tabs between."
            )
        # Enrichr adds weights, as in CD19,1.0.
        genes = frozenset(sys.intern(cell.split(",")[0].upper()) for cell in cells[2:] if cell)
        if sets.setdefault(cells[0], genes) != genes:
            raise HalflabelError(f"{name}, line {number} names the set {cells[0]} again, with other genes. Rename one.")
    if not any(sets.values()):
        raise HalflabelError(f"{name} holds no gene set.")
    return GeneSets(name, sets)


@functools.cache
def _go_human() -> GeneSets:
    sets = read_gmt(GO_HUMAN, lzma.decompress((_BUNDLED / "human.gmt.xz").read_bytes())).sets
    return GeneSets("the Gene Ontology's biological processes for human (2022-07-01)", sets)


@functools.cache
def _human_symbols() -> dict[str, str]:
    """The symbol for each symbol, Ensembl ID and UniProt accession, all in capitals."""
    lines = lzma.decompress((_BUNDLED / "human-ids.tsv.xz").read_bytes()).decode().upper().splitlines()
    rows = [line.split("\t") for line in lines]
    return {name: row[0] for row in rows for name in row[1:]} | {row[0]: row[0] for row in rows}


def _spellings(name: str) -> list[str]:
    """TP53|7157 and P04637;K7PPA8 list several names, ENSG00000141510.17 has a version, and R writes HLA.DRA."""
    parts = [part.strip() for part in [name.upper(), *re.split(r";|\||///", name.upper())]]
    plain = [re.sub(r"^(ENS\w+)\.\d+$|^([A-Z]\d\w{3,7}\d)-\d+$| #\d+$", r"\1\2", part) for part in parts]
    return list(filter(None, dict.fromkeys([*parts, *plain, *(part.replace(".", "-") for part in parts)])))


def genes_of(dataset: Dataset, listed: Collection[str]) -> list[str]:
    """Each feature's gene: as it is spelled among `listed` if it is there, and else its own symbol or name."""
    symbols: Sequence[str] = dataset.symbols or [""] * len(dataset.feature_names)
    genes, human = [], _human_symbols()
    for symbol, name in zip(symbols, dataset.feature_names, strict=True):
        if (own := (symbol or name).upper()) not in listed:
            spellings = [*_spellings(symbol), *_spellings(name)]
            spellings += [human[spelling] for spelling in spellings if spelling in human]
            own = next((spelling for spelling in spellings if spelling in listed), own)
        genes.append(own)
    return genes


def are_genes(dataset: Dataset) -> bool:
    """Whether the features are genes or their products, and so worth a look for pathways."""
    if dataset.proteins is not None or len(dataset.feature_names) < 10:
        return False
    if dataset.symbols and any(dataset.symbols):
        return True
    names, human = dataset.feature_names[:: max(len(dataset.feature_names) // 1000, 1)], _human_symbols()
    # Columns that are numbered F1, F2 or C1, C2 are no genes, although some genes have just such names.
    named = [name for name in names if not re.fullmatch(r"[A-Za-z]\d{1,3}", name)]
    genes = sum(bool(_GENE_ID.fullmatch(name)) or any(s in human for s in _spellings(name)) for name in named)
    return genes >= GENE_SHARE * len(names)


def suit_go_human(dataset: Dataset) -> bool:
    """Whether the features are genes, and enough of them are in the bundled sets."""
    if not are_genes(dataset):
        return False
    human = _human_symbols()
    genes = genes_of(dataset, set(human.values()))
    return sum(human.get(gene) == gene for gene in genes) >= max(GENE_SHARE * len(genes), 10)
