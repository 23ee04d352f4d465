"""Gene sets that hold more of a class's markers than chance would give, among the genes that were measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, stats

from ..data.dataset import Dataset
from ..data.receipt import some
from ..errors import HalflabelError
from .gene_sets import GeneSets, genes_of
from .markers import Markers, proven
from .significance import SIGNIFICANT

SMALLEST_SET = 3  # measured genes
MOST_MARKERS = 100  # of a class; with thousands of cells nearly every gene passes
FEW_MARKERS, UNTESTED_MARKERS, LEAST_EFFECT = 10, 50, 0.2
REPEATS = 0.5  # the Jaccard index of their markers above which two sets say the same
COLUMNS = ["class", "set", "overlap", "p", "q", "genes", "size", "similar", "markers_tested"]


@dataclass(frozen=True, eq=False)
class Enrichment:
    table: pd.DataFrame  # COLUMNS: each class's sets that hold any of its markers, the surest first
    sentences: tuple[str, ...]

    @property
    def passing(self) -> pd.DataFrame:
        return self.table[self.table["q"] < SIGNIFICANT]

    @property
    def summary(self) -> str:
        best = [
            f"{row['class']}: {row['set']}{'' if row['markers_tested'] else ' (by untested markers)'}"
            for _, row in self.passing.groupby("class", sort=False).head(1).iterrows()
        ]
        if not best:
            return f"No gene set has q below {SIGNIFICANT}."
        return f"The surest gene set for {'; for '.join(best[:12])}."


def matched_genes(dataset: Dataset, sets: GeneSets) -> tuple[list[str], int]:
    """Each feature's gene, and how many of those are in any set. Raises if too few are."""
    listed = frozenset().union(*sets.sets.values())
    genes = genes_of(dataset, listed)
    if (matched := len(listed.intersection(genes))) < SMALLEST_SET:
        raise HalflabelError(
            f"Only {matched} of the {len(genes):,} features ({some(dataset.feature_names, 3)}) are in {sets.source} "
            f"({some(sorted(listed), 3)}). Use sets that name genes as your data does.",
            flag="--gene-sets",
        )
    return genes, matched


def chosen_markers(rows: pd.DataFrame, predicted: float) -> tuple[pd.Series, bool]:
    """One class's features to look for in the sets, and whether they passed a test.

    A few labels prove few markers, and the class is then mostly its predicted members, whose top genes describe it.
    """
    passing = rows[proven(rows)]
    if len(passing) >= FEW_MARKERS or (predicted <= 0.5 and rows["q"].notna().any()):
        return passing["feature"][:MOST_MARKERS], True
    return rows["feature"][rows["effect"] >= LEAST_EFFECT][:UNTESTED_MARKERS], False


def enrichment(dataset: Dataset, markers: Markers, sets: GeneSets) -> Enrichment:
    genes, matched = matched_genes(dataset, sets)
    numbers, measured = pd.factorize(np.array(genes, dtype=object))  # a gene with several probes counts once
    number_of = dict(zip(dataset.feature_names, numbers.tolist(), strict=True))
    names, members = _members(sets, measured)
    written = {name.upper(): name for name in (*dataset.feature_names, *(dataset.symbols or ()))}
    measured = np.array([written.get(gene, gene) for gene in measured], dtype=object)  # Cd19 stays Cd19
    tables, untested = [pd.DataFrame(columns=COLUMNS)], []
    for name, rows in markers.table.groupby("class", sort=False):
        features, tested = chosen_markers(rows, markers.predicted)
        untested += [] if tested else [str(name)]
        chosen = np.array(list(dict.fromkeys(number_of[feature] for feature in features)), dtype=int)
        if len(table := _over_represented(names, members, chosen, measured)):
            tables.append(table.assign(**{"class": name}, markers_tested=tested)[COLUMNS])
    sentences = [
        f"{matched:,} of the {len(measured):,} measured genes are in {sets.source}. Each of {len(names):,} sets was "
        f"tested for holding more of a class's markers than the measured genes do, by the hypergeometric test, with "
        f"q per class. The markers are the up to {MOST_MARKERS} most raised genes with q below {SIGNIFICANT}."
    ]
    if untested:
        sentences.append(
            f"The labels prove too few markers of {some(untested)}, so their {UNTESTED_MARKERS} most raised genes "
            "stand in, untested. Read those sets as a description."
        )
    return Enrichment(pd.concat(tables[1:] or tables, ignore_index=True), tuple(sentences))


def _members(sets: GeneSets, measured: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The names of the sets with enough measured genes, and those sets by genes."""
    place = {gene: number for number, gene in enumerate(measured)}
    found = {name: [place[gene] for gene in genes if gene in place] for name, genes in sets.sets.items()}
    found = {name: genes for name, genes in found.items() if len(genes) >= SMALLEST_SET}
    columns = np.array([gene for genes in found.values() for gene in genes], dtype=int)
    starts = np.cumsum([0, *map(len, found.values())])
    members = sparse.csr_array((np.ones(len(columns), int), columns, starts), (len(found), len(measured)))
    return np.array(list(found), dtype=object), members


def _over_represented(
    names: np.ndarray, members: sparse.csr_array, chosen: np.ndarray, measured: np.ndarray
) -> pd.DataFrame:
    hits, sizes = members[:, chosen].toarray().astype(bool), members.sum(axis=1)
    overlap = hits.sum(axis=1)
    if not overlap.any():
        return pd.DataFrame()
    # P(overlap or more) when len(chosen) of the measured genes are drawn. It is slow, and many sets are alike in both.
    cases, case = np.unique(np.column_stack([overlap, sizes]), axis=0, return_inverse=True)
    p = np.minimum(stats.hypergeom.sf(cases[:, 0] - 1, len(measured), cases[:, 1], len(chosen)), 1)[case.ravel()]
    q = stats.false_discovery_control(p)
    order = np.argsort(p, kind="stable")
    similar = _folded(order[overlap[order] > 0], hits, q < SIGNIFICANT)
    kept = list(similar)
    return pd.DataFrame(
        {
            "set": names[kept],
            "overlap": overlap[kept],
            "p": p[kept],
            "q": q[kept],
            "genes": [";".join(measured[chosen[hits[row]]]) for row in kept],
            "size": sizes[kept],
            "similar": [";".join(names[rows]) for rows in similar.values()],
        }
    )


def _folded(order: np.ndarray, hits: np.ndarray, passes: np.ndarray) -> dict[int, list[int]]:
    """The sets to list, each with the later passing sets that rest on much the same markers."""
    similar: dict[int, list[int]] = {}
    for row in order.tolist():
        if passes[row] and similar:
            earlier = hits[list(similar)]
            jaccard = (earlier & hits[row]).sum(axis=1) / (earlier | hits[row]).sum(axis=1)
            if jaccard.max() > REPEATS:
                similar[list(similar)[jaccard.argmax()]].append(row)
                continue
        similar[row] = []
    return similar
