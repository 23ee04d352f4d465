"""What kind of values a table holds, and so which matrix to read and how to prepare it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..cells.numbers import limit_of
from ..formats.sparse_table import SparseTable
from ..formats.table import Table
from ..recipe import SCALES, FeatureColumns, Steps, Transform, TransformStep, ValueKind
from .evidence import CERTAIN, FAIR, HINT, STRONG, WEAK, Evidence, gathered, resolve

FEW_FEATURES, MANY_FEATURES = 10, 50
RAW = 100  # logarithms stay below this
LEAST_SPREAD = 0.35  # of counts, as a share of their mean; ages and blood pressures vary less
LEAST_WHOLE = 0.2  # of estimated counts; a tenth of any numbers with one decimal are whole
MOST_CHANNELS = 80
_TAXON = re.compile(r"(?i)(z?otu|asv)[\W_]?\d+|(.*\W)?[kdpgs]__.+|[0-9a-f]{32}|[ACGT]{80,}")
_CHANNEL = re.compile(r"(?i)[FS]SC[-.]?[AHW]|.+[-.]A|[A-Z][a-z]?\d{2,3}Di.*|CD\d+.*")


@dataclass
class Measurements:
    """A few samples' measurements, of which some are above 0."""

    values: np.ndarray
    names: Sequence[str]
    declared: TransformStep | None = None

    @cached_property
    def positive(self) -> np.ndarray:
        return self.values[self.values > 0]

    def named(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(name)) for name in self.names[:200]) > len(self.names[:200])

    @property
    def amounts(self) -> bool:
        return len(self.names) >= FEW_FEATURES and np.nanmin(self.values) >= 0


def cytometry(found: Measurements) -> Evidence | None:
    channels = len(found.names) <= MOST_CHANNELS and found.named(_CHANNEL) and found.positive.max() > 5 * RAW
    raw = channels or (found.declared == "arcsinh" and found.positive.max() > RAW / 2)
    return Evidence("arcsinh", CERTAIN, "they look like raw cytometry") if raw else None


def microbiome(found: Measurements) -> Evidence | None:
    shares = any(np.allclose(np.nansum(found.values, axis=1), whole, rtol=0.02) for whole in (1, 100))
    taxa = (found.named(_TAXON) and found.positive.max() >= RAW) or (shares and np.mean(found.values == 0) > 0.3)
    if np.nanmin(found.values) >= 0 and (found.declared == "clr" or (found.amounts and taxa)):
        return Evidence("clr", 2 * STRONG, "they look like a microbiome's counts or shares")
    return None


def intensities(found: Measurements) -> Evidence | None:
    """Counts begin at 1, and intensities far above."""
    high = found.amounts and np.quantile(found.positive, 0.02) >= 2 * RAW and found.positive.max() >= 1e5
    return Evidence("log", STRONG, "they look like raw intensities") if high else None


def counts(found: Measurements) -> Evidence | None:
    """Most are whole: Salmon and RSEM share out ambiguous reads, so some counts have fractions."""
    positive, values = found.positive, np.ma.masked_invalid(found.values)
    whole, parted = ((found.values % 1 == 0) & (found.values > 0)).any(axis=0), (found.values % 1 > 0).any(axis=0)
    estimated = np.mean(positive % 1 == 0) > LEAST_WHOLE and np.mean(whole & parted) > 0.5
    if not found.amounts or not (estimated or np.mean(positive % 1 == 0) > 0.5):
        return None
    if len(found.names) >= MANY_FEATURES:  # shallow counts have a long tail, which genotypes and scores lack
        like_counts = positive.max() >= min(RAW, max(10, 5 * np.median(positive)))
    else:
        spread = np.ma.median(values.std(axis=0) / values.mean(axis=0))
        like_counts = positive.max() >= RAW and spread > LEAST_SPREAD and np.mean(values.max(axis=0) <= 5) < 0.2
    return Evidence("log-cpm", FAIR, "they look like raw counts") if like_counts else None


def skewed_amounts(found: Measurements) -> Evidence | None:
    """Features in different units are spread widely too, so each has to be skewed itself, unless they are many."""
    values, positive = found.values, found.positive
    skewed = np.mean(np.fmax.reduce(values) > 3 * np.nan_to_num(values).mean(axis=0)) > 0.7
    wide = found.amounts and positive.max() >= max(RAW, 30 * np.median(positive))
    many = len(found.names) >= 4 * MANY_FEATURES
    raw = wide and (skewed or many)
    return Evidence("log", WEAK, "they look like amounts that are not logged yet") if raw else None


RULES = (cytometry, microbiome, intensities, counts, skewed_amounts)


def kind_of(values: np.ndarray) -> ValueKind:
    values = values[np.isfinite(values)]
    if values.size and np.mean(values < 0) > 0.2 and abs(values.mean()) < 0.3 < values.std() < 1.5:
        return "z-scores"
    return "counts" if (values >= 0).all() and (values % 1 == 0).all() else "amounts"


def choose_layer(matrices: Mapping[str, np.ndarray], like: ValueKind | None = None) -> Evidence:
    """From a few values of each, the main one first. `like` is what an earlier file holds."""
    kinds, evidence = {name: kind_of(values) for name, values in matrices.items()}, []
    main = next(iter(kinds))
    for name, kind in kinds.items():
        if kind != "z-scores":
            why = f"{main} is scaled to this file's own cells, and cannot be compared with another's"
            evidence.append(Evidence(name, FAIR if name == main else HINT * (1 + (kind == "amounts")), why))
        if kind == like:
            evidence.append(Evidence(name, STRONG, "its values are on the scale of the training data's"))
    return resolve(evidence, main)


def _limits(table: Table, names: Sequence[str]) -> dict[str, float]:
    """For each column with cells such as <LOD, what those stand for: half of its smallest value."""
    floors = {}
    for name in names:
        j = table.positions[name]
        if table.stray[j] and any(limit_of(cell, table.decimal) is not None for cell in set(table.column(j))):
            least = np.fmin.reduce(table.numbers[:, j])
            floors[name] = float(np.nan_to_num(min(least, least / 2)))
    return floors


def choose_transform(table: Table, features: FeatureColumns, said: Steps | None = None) -> Transform:
    """The steps that the values need, unless the user `said` which."""
    names = [n for n in features.columns if n not in features.categories and not table.is_yes_or_no[table.positions[n]]]
    places, wanted = [table.positions[name] for name in names], max(20, min(1000, 200_000 // len(table.names)))
    values = table.numbers[:: max(1, len(table) // wanted)][:, places]
    values = np.where(np.isinf(values) | np.isin(values, features.missing_codes), np.nan, values)
    evidence = gathered(RULES, Measurements(values, names, table.hints.transform)) if (values > 0).any() else []
    if evidence and (lowest := table.lowest(places))[~np.isin(lowest, features.missing_codes)].min(initial=0) < 0:
        evidence = [item for item in evidence if item.value == "arcsinh"]
    scale, dense = resolve(evidence, None), not isinstance(table, SparseTable)
    floors = _limits(table, names)
    steps: list[TransformStep] = ["detection-limits"] if floors else []
    if scale.value:
        steps.append("log-cpm" if scale.value == "clr" and not dense else scale.value)
    undetected = scale.value == "log" and np.min(values[values > 0]) > 1
    gaps = np.isnan(values) | (values == 0) if undetected else np.isnan(values)
    if dense and names and not floors and np.mean(gaps.mean(axis=0) > 0.5) > 0.05:
        steps.append("drop-missing")
    if dense and undetected and gaps.mean() > 0.01:
        steps.append("impute-low")
    # Mass cytometry counts ions, and so has no values far below zero. Compensated fluorescence does.
    fluorescence = (values < -5).any() or (values > 50_000).any()
    chosen, reason = (tuple(steps), scale.reason) if said is None else (said, "")
    return Transform(chosen, tuple(steps), 150.0 if fluorescence else 5.0, floors, kind_of(values), reason)


def transform_like(first: Transform, table: Table, features: FeatureColumns, said: Steps | None) -> Transform:
    """The first file's steps, without its change of scale if that was a guess and this file has had one already."""
    spelled = features.spelled or {}
    own = choose_transform(table, FeatureColumns(tuple(spelled.values()), missing_codes=features.missing_codes))
    steps, reason = first.steps if said is None else said, ""
    if said is None and own.floors and "detection-limits" not in steps:
        steps = ("detection-limits", *steps)
    top = table.numbers[:50][:, [table.positions[name] for name in spelled.values()]]
    logged = own.kind != "counts" and np.fmax.reduce(top, None) < RAW / 3 and not {*SCALES} & {*own.suggested}
    if said is None and first.reason and logged and not {"clr"} & {*steps}:
        steps, reason = tuple(step for step in steps if step not in SCALES), "they look logged already"
    floors = own.floors | {spelled[name]: floor for name, floor in first.floors.items() if name in spelled}
    return Transform(steps, own.suggested, first.cofactor, floors, own.kind, reason)
