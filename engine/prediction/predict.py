"""Fit on every known label, and answer for the samples that have none."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from .. import progress
from ..algorithms.embedding.genes import looks_like_counts
from ..data.dataset import Dataset
from ..data.receipt import some
from ..evaluation.experiment import Experiment
from ..evaluation.result import Result
from ..evaluation.run import one_thread
from ..findings.markers import Classified
from ..findings.values import COUNTS_NOTE
from . import suggestions
from .calibration import calibrate, uncalibrated
from .candidates import COVERAGE, checked_coverage
from .classified import classified, column_cautions
from .extras import extras_for
from .forecast import confusions, expectation, recalls
from .labelling import PAGE_LABELS, LabelEdit, with_edits, with_kept_labels
from .status import status_of
from .table import answers, own_labels, with_status
from .training import Training, train
from .unfamiliarity import unfamiliar_clusters, unfamiliarity

MOST_CLUSTERS, PER_CLUSTER = 3, 2  # that are named, and the samples suggested from each


@dataclass(frozen=True, eq=False)
class Prediction:
    # A row per sample, or per sample and label, in the file's order; docs/predicting.md has the columns.
    # A sample that the fit knew a label of is predicted, for that label, by a fit that did not.
    table: pd.DataFrame
    calibrated: bool  # whether `confidence` is a probability
    confidence_means: str
    candidates_mean: str
    reliability: pd.DataFrame  # stated, observed, predictions; empty unless calibrated
    forecast: Result | None  # cross-validation on the known labels, if they allow any
    recall: pd.DataFrame  # class, held_out, right, recall; NaN for a class that could not be tested
    confusions: pd.DataFrame  # held-out samples: a row per class, a column per predicted class; not for several labels
    set_aside: pd.Series | None  # in a trial, for each row of `table` the label that was kept from the fit, if one was
    expect: str
    cautions: tuple[str, ...]  # what speaks against relying on the predictions
    label_next: pd.DataFrame  # rank, id, ..., why
    check_labels: pd.DataFrame  # rank, id, ..., firm: every known label, the most doubtful first
    instances: pd.DataFrame  # for bags without a label: id, instance, support
    notes: tuple[str, ...]
    training: Training = field(repr=False)
    classified: Classified = field(repr=False)  # the first file's samples with their classes, for the findings

    @property
    def markers(self) -> pd.DataFrame:
        """Each class's features from the most raised to the most lowered, with tests on the known labels."""
        return self.classified.markers().table


def predict(
    dataset: Dataset,
    experiment: Experiment,
    *,
    new: Dataset | None = None,
    coverage: float = COVERAGE,
    edits: Sequence[LabelEdit] = (),
    hide: float = 0.0,
    on_progress: progress.Callback | None = None,
) -> Prediction:
    """Predict the samples of `dataset`, or those of `new`, which `load_like(dataset, ...)` reads.

    The experiment's split, repeats and share of hidden labels play no part. Its `labels_per_class`, or `hide`, makes
    this a trial, which keeps some of the file's labels from the fit. `edits` are never kept from it.
    """
    coverage = checked_coverage(coverage)
    unhidden = dataclasses.replace(experiment, missing=0.0, labels_per_class=0, split="given", rivals=False)
    with progress.watching(on_progress), one_thread():
        with progress.part(0, 2):
            kept = with_kept_labels(dataset, experiment, hide)
            training = train(with_edits(kept, edits, lassoed=True), with_edits(kept, edits), unhidden, new)
            training = dataclasses.replace(training, given=with_edits(dataset, edits, lassoed=True))
        with progress.part(2, 4):
            extras = extras_for(training)
        with progress.part(3, 4):
            strangeness, clusters = _strangers(training)
        calibration = calibrate(training.decisions, training.known, training.fold)
        status = status_of(training, coverage, extras)
    candidates_mean = status.sentence
    if extras.unlike_held_out:
        calibration = uncalibrated(extras.unlike_held_out)
        candidates_mean += f" Bear in mind that {extras.unlike_held_out}."
    cautions = (*extras.cautions, *status.cautions, *dataset.cautions)
    forecast, calibrated = training.forecast, calibration.probability is not None
    confidence = training.decisions.margin if calibration.probability is None else calibration.probability
    plain = answers(training, confidence).assign(**extras.columns)
    table = with_status(plain, training, status.allowed, strangeness)
    # Only a fit that lacked a label may doubt it.
    multilabel, tested = dataset.kind.multilabel, (training.held_out, training.decisions.answer, training.labels)
    learnable = plain["known"].notna() if multilabel else plain["known"].isin(training.labels)
    held_out = np.repeat(training.fold[training.rows] >= 0, len(plain) // training.asked.n_samples)
    checkable = plain[learnable & (held_out | bool(new))]
    aside = own_labels(training.new or training.given, training.labels).where(table["known"].isna())
    return Prediction(
        table=table,
        calibrated=calibrated,
        confidence_means=calibration.sentence,
        candidates_mean=candidates_mean,
        reliability=calibration.reliability,
        forecast=forecast,
        recall=recalls(*tested, multilabel),
        confusions=pd.DataFrame() if multilabel else confusions(*tested),
        set_aside=aside if aside.notna().any() else None,
        expect=" ".join(filter(None, [expectation(forecast), training.scope, *extras.expect])),
        cautions=tuple(dict.fromkeys([*cautions, *column_cautions(training), *_about_clusters(training, clusters)])),
        label_next=_next(training, table[[*plain, "runner_up", "status"]], clusters),
        check_labels=_doubts(checkable, calibrated),
        instances=extras.instances,
        notes=(*_about_labels(experiment, training, table["predicted"], aside), *_notes(training)),
        training=training,
        classified=classified(training, strangeness > 1),
    )


def _strangers(training: Training) -> tuple[np.ndarray, list[np.ndarray]]:
    """Every sample's unfamiliarity, and the largest clusters of unfamiliar ones among the asked samples."""
    labelled = ~np.isnan(training.known).all(axis=1)
    # With several labels per sample there are no classes: all labelled samples count as one.
    classes = np.where(labelled, 0 if training.dataset.kind.multilabel else training.known[:, 0], -1).astype(int)
    graph, rows = training.embedding.graph.weights, training.rows
    scores = unfamiliarity(training.embedding.points, graph, classes)
    clusters = unfamiliar_clusters(scores, graph, labelled, np.arange(len(labelled)) >= rows[0])
    return scores, [members - rows[0] for members in clusters[:MOST_CLUSTERS]]


def _about_clusters(training: Training, clusters: list[np.ndarray]) -> list[str]:
    if not clusters:
        return []
    asked, count = training.asked, sum(map(len, clusters))
    groups = "a cluster" if len(clusters) == 1 else f"{len(clusters)} clusters"
    typical = some(asked.ids[row] for members in clusters for row in members[:PER_CLUSTER])
    return [
        f"{count:,} unfamiliar {asked.kind.unit} form {groups}, so there may be a class with no label yet, "
        f"or another batch. To find out, label {typical}."
    ]


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.set_axis(pd.RangeIndex(1, len(rows) + 1, name="rank")).reset_index()


def _next(training: Training, table: pd.DataFrame, clusters: list[np.ndarray]) -> pd.DataFrame:
    """Each suggested sample's row of the table; with several labels, that of its most uncertain unknown one."""
    decisions = training.decisions[training.rows]
    unknown = table["known"].isna().to_numpy().reshape(decisions.answer.shape)
    typical = [members[unknown[members].any(axis=1)][:PER_CLUSTER] for members in clusters]
    uncertain = suggestions.label_next(training.embedding.points[training.rows], decisions, unknown)
    picks = pd.unique(np.concatenate([*typical, uncertain]))[: suggestions.SHORT_LIST]
    weakest = np.where(unknown, decisions.margin, np.inf)[picks].argmin(axis=1)
    why = np.where(np.arange(len(picks)) < sum(map(len, typical)), "may be a new class", "uncertain")
    return _ranked(table.iloc[picks * unknown.shape[1] + weakest].drop(columns="known").assign(why=why))


def _doubts(known: pd.DataFrame, calibrated: bool) -> pd.DataFrame:
    agrees, confidence = (known["known"] == known["predicted"]).to_numpy(dtype=bool), known["confidence"].to_numpy()
    firm = suggestions.firmly_contradicted(confidence, agrees, calibrated)
    doubts = known.drop(columns="driven_by", errors="ignore").assign(firm=firm)
    return _ranked(doubts.iloc[suggestions.doubt_order(confidence, agrees)])


def _about_labels(experiment: Experiment, training: Training, predicted: pd.Series, aside: pd.Series) -> list[str]:
    """Which labels the fit had, where those are not just the file's."""
    notes = [note for note in training.given.notes if getattr(note, "key", "") == PAGE_LABELS]
    if kept_back := int((training.given.labelled & ~training.dataset.labelled).sum()):
        note = f"This is a trial: the labels of {kept_back:,} {training.given.kind.unit} were kept from the fit."
        if (tried := aside.notna()).any():
            agreeing = (predicted[tried] == aside[tried]).mean()
            note += f" The predictions agree with {agreeing:.0%} of them. The column final keeps every label of yours."
        return [note, *notes]
    return ["Predictions use every known label: none was hidden.", *notes] if experiment.missing else notes


def _notes(training: Training) -> tuple[str, ...]:
    notes, examples = [], (training.dataset.Y == 1).sum(axis=0)
    for count, fate in enumerate(("With no known example, these are never predicted", "These rest on one example")):
        if rare := [name for name, found in zip(training.labels, examples, strict=True) if found == count]:
            notes.append(f"{fate}: {some(rare, 10)}.")
    X = training.asked.X
    if gaps := int((~np.isfinite(X.data if sparse.issparse(X) else X)).sum()):
        filled = "the training data's median" if training.dataset.imputation == "median" else "a low value"
        notes.append(f"{gaps:,} missing feature values were replaced by {filled}.")
    if looks_like_counts(training.dataset.sample_features):
        notes.append(COUNTS_NOTE)
    return (*notes, *training.notes)
