"""The report of a prediction: what to expect of it, the markers with their tests, the gene sets and the methods."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata

import numpy as np
import pandas as pd

from .. import __version__
from ..errors import plain
from ..findings.cards import feature_card
from ..findings.classes import with_confusions
from ..findings.enrichment import Enrichment
from ..findings.instances import drivers
from ..findings.markers import Markers, strongest
from ..methods import method_named
from ..prediction.predict import Prediction
from ..prediction.sample_card import sample_card
from ..prediction.sample_map import instance_map, map_of
from ..prediction.table import status_sentence
from .charts.findings.cards import feature_map_chart, telling_chart, values_chart
from .charts.findings.classes import drivers_map_chart, drivers_marker_chart, recall_chart
from .charts.findings.markers import enrichment_chart, marker_chart, volcano_chart
from .charts.predictions import drawn_rows, map_chart
from .charts.style import Chart
from .charts.trust import reliability_chart
from .prose.report import report

MOST_CLASSES = 12  # that get figures of their own
LISTED = 10  # rows per class in a table


def prediction_report(
    found: Prediction, contrast: Sequence[str] | None = None, enriched: Enrichment | None = None
) -> str:
    """`enriched` is of the markers under the same `contrast`."""
    training, markers = found.training, found.classified.markers(contrast)
    recall = with_confusions(found.recall, found.confusions)
    sentences = [
        *(f"Caution: {plain(caution)}" for caution in found.cautions),
        status_sentence(found.table),
        found.expect,
    ]
    sentences += [markers.summary, markers.why_not, enriched.summary if enriched else ""]
    charts = [recall_chart(recall)] if len(recall) else []
    charts += [reliability_chart(found.reliability)] if found.calibrated else []
    charts += _marker_charts(found, markers, enriched)
    if training.instance_scores is not None:
        driving = drivers(found.classified, training.instance_scores)
        sentences.append(driving.sentence)
        charts.append(drivers_map_chart(driving, training.dataset, *instance_map(training.dataset, driving.driving)))
        charts.append(drivers_marker_chart(driving))
    if len(found.label_next):
        charts.append(_titled(telling_chart(card := sample_card(found, found.label_next["id"].iloc[0])), card.id))
    name = training.dataset.name if not training.new else f"{training.new.name}, learned from {training.dataset.name}"
    return report(
        f"Predictions for {name}",
        sentences,
        charts,
        _tables(found, recall, markers, enriched),
        {},
        methods=_methods(found, markers, enriched),
        receipts=[training.given, *([training.new] if training.new else [])],
    )


def _titled(chart: Chart, subject: str) -> Chart:
    return replace(chart, title=f"{subject}: {chart.title[0].lower()}{chart.title[1:]}")


def _marker_charts(found: Prediction, markers: Markers, enriched: Enrichment | None) -> list[Chart]:
    data = found.classified.dataset
    where = map_of(data, found.training.embedding.points)
    charts = [marker_chart(markers, room=18)]
    if not data.kind.multilabel:
        classes = feature_card(found.classified, data.feature_names[0]).samples
        samples = classes.assign(x=where.places[:, 0], y=where.places[:, 1], value=classes["class"])
        drawn = samples.iloc[drawn_rows(len(samples), np.zeros(0, int))]
        charts.append(
            map_chart(drawn[["id", "x", "y", "value"]], "class", data.label_names, (), len(samples), where.name)
        )
    tops = strongest(markers.table, 1).set_index("class")["feature"]
    names = markers.table["class"].unique()[:MOST_CLASSES]
    tested = set(markers.table.dropna(subset="q")["class"])
    for number, name in enumerate(names):
        if name in tested and not (number and len(names) == 2 and not data.kind.multilabel):  # that is the mirror image
            charts.append(volcano_chart(markers, name))
        if name in tops:
            card = feature_card(found.classified, tops[name], name if data.kind.multilabel else "")
            values, (passes, tested_as) = values_chart(card), markers.about(tops[name])
            subject = f"the top marker of {name}" if passes else f"raised in {name} but unproven"
            charts.append(_titled(replace(values, caption=f"{tested_as} {values.caption}"), f"{card.title}, {subject}"))
            charts += [] if number else [_titled(feature_map_chart(card, where), card.title)]
        if enriched and (enriched.passing["class"] == name).any():
            charts.append(enrichment_chart(enriched, name))
    return charts


def _tables(
    found: Prediction, recall: pd.DataFrame, markers: Markers, enriched: Enrichment | None
) -> dict[str, pd.DataFrame]:
    def some_of(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table[[column for column in columns if column in table]]

    unknown, doubts = found.table[found.table["known"].isna()], found.check_labels
    if "label" in unknown:
        unknown = unknown[unknown["predicted"] == 1].assign(predicted=unknown["label"])
    counts = unknown.groupby(["predicted", "status"]).size().unstack(fill_value=0).reset_index()
    top = strongest(markers.table, LISTED).dropna(axis=1, how="all")
    answer = ("id", "label", "known", "predicted", "runner_up", "confidence")
    tables = {
        "Predictions by class": counts,
        "Held-out labels by class": recall,
        "Each class's strongest markers": top.drop(columns=["detected", "detected_rest"], errors="ignore"),
        "Label these next": some_of(found.label_next, *answer, "why"),
        "Check these labels": some_of(doubts[doubts["firm"]], *answer),
    }
    if enriched:
        sets = enriched.passing.groupby("class", sort=False).head(LISTED)
        sets = sets.assign(genes=[genes.replace(";", ", ") for genes in sets["genes"]])
        tables["Gene sets"] = some_of(sets, "class", "set", "overlap", "size", "q", "markers_tested", "genes")
    return tables


def _fit(found: Prediction) -> str:
    training, method = found.training, method_named(found.training.experiment.method)
    data, asked, unit = training.dataset, training.asked, training.dataset.kind.unit
    settings = (method.in_words(name, [value]) for name, value in training.values.items() if name in method.parameters)
    given = "principal components of the" if training.components else "their"
    sentences = [
        f"We applied {method.name} [{method.guide.citation.rstrip('.')}] to predict the {data.kind.labels_word} of "
        f"the {unit} of {asked.name}. It was fitted on {data.n_samples:,} {unit} of {data.name}, "
        f"{data.labelled.sum():,} of them labelled, with {given} {len(data.feature_names):,} features.",
        f"Settings were: {'; '.join(f'{label[0].lower()}{label[1:]}: {shown[0]}' for label, shown in settings)}; "
        f"random seed: {training.experiment.seed}.",
    ]
    if found.forecast:
        folds = len(found.forecast.tables["splits"])
        sentences += [f"Performance was estimated by {folds}-fold cross-validation on the known labels.", found.expect]
    libraries = ", ".join(f"{name} {metadata.version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    return " ".join([*sentences, f"Analyses used Halflabel {__version__} ({libraries})."])


def _methods(found: Prediction, markers: Markers, enriched: Enrichment | None) -> list[str]:
    data = found.training.dataset
    against = (
        f"{markers.contrast[0]} against {markers.contrast[1]}" if markers.contrast else "each class against the rest"
    )
    ranked = f"Markers in {data.name} were ranked by Cohen's d, {against}."
    paragraphs = [
        [_fit(found)],
        [found.candidates_mean, found.confidence_means, *map(plain, found.notes)],
        [ranked, *markers.sentences],
        list(enriched.sentences) if enriched else [],
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]
