"""A methods paragraph for a paper. Every sentence is built from what the result says really ran."""

from collections.abc import Iterable

from ...evaluation.judging.words import hides_entries, listed, metric_words, unit_of
from ...evaluation.notes import FILLINGS, PICKED
from ...evaluation.own_models import MEANINGS
from ...evaluation.result import Result
from ...evaluation.tuning import FOLDS
from ...methods import method_named
from ...methods.baselines import BASELINES
from ...methods.method import Method
from ...methods.parameters import Value
from ...prediction.labelling import PAGE_LABELS
from ...storage.migrations import in_words

_SCALINGS = {
    "auto": "Features were standardised (or scaled to 0–1 if most values were zero) on the training part alone.",
    "by-unit": "Features were centred (or standardised if few, or in mixed units) on the training part alone.",
    "standard": "Features were standardised on the training part alone.",
    "range": "Features were scaled to 0–1 on the training part alone.",
    "none": "The method used the features unscaled.",
}
_PRESETS = {"recommended": "the recommended ones", "paper": "those of the paper", "tuned": "the tuned preset's"}


def methods_paragraph(result: Result) -> str:
    given = (_data, labels_used, _proteins, _settings)
    parts = (*given, _splits, _hiding, _preprocessing, _models, _own_models, _software)
    return " ".join(filter(None, (part(result) for part in parts)))


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _lowered(words: str) -> str:
    return words[:1].lower() + words[1:]


def _data(result: Result) -> str:
    data, citation = result.data, method_named(result.experiment.method).guide.citation.rstrip(".")
    return (
        f"We applied {result.models['method']} [{citation}] to {data.name} ({data.kind.description}; "
        f"{data.samples:,} {unit_of(result)}, {data.features:,} features, "
        f"{len(data.labels):,} {data.kind.labels_word})."
    )


def page_labels(result: Result) -> str:
    """The note on the labels that were given in the page, if the run had any."""
    return next((note for note in result.data.notes if getattr(note, "key", "") == PAGE_LABELS), "")


def labels_used(result: Result) -> str:
    return page_labels(result) or "Only the data's own labels were used."


def _proteins(result: Result) -> str:
    if "esm" not in result.versions:
        return ""
    also = ", and by their composition" if result.data.roles.get("descriptors") == "both" else ""
    return f"Proteins were described by the mean over residues of the language model ESM-2{also}."


def _in_words(method: Method, name: str, values: Iterable[Value]) -> str:
    label, shown = in_words(method, name, values)
    return f"{_lowered(label)}: {' or '.join(shown)}"


def _settings(result: Result) -> str:
    tuning, experiment = result.tables["tuning"], result.experiment
    method, tuned = method_named(experiment.method), dict(list(tuning.groupby("setting", sort=False)["chosen"]))
    fixed = [_in_words(method, name, [value]) for name, value in result.values.items() if name not in tuned]
    preset = method.preset(experiment.preset)
    unchanged = all(preset.get(name) == value for name, value in result.values.items())
    text = f"Settings were {_PRESETS[experiment.preset] if unchanged else 'as follows'} ({'; '.join(fixed)})."
    if experiment.picked:
        text += f" {PICKED}"
    if not tuned:
        return text
    chosen = "; ".join(_in_words(method, name, values.unique()) for name, values in tuned.items())
    if (tuning["reason"] == "too-few").all():
        return f"{text} There were too few labels to tune the others, which kept their starting values ({chosen})."
    return (
        f"{text} The others were chosen within each split by {FOLDS}-fold cross-validation on the visible training "
        f"labels ({chosen})."
    )


def _splits(result: Result) -> str:
    experiment, sizes = result.experiment, result.tables["splits"]
    how = experiment.splitter.tested_on.format(test_size=_percent(experiment.test_size), folds=experiment.folds)
    stratified = ", stratified by class" if experiment.splitter.stratified and not result.multilabel else ""
    repeats = "once" if experiment.repeats == 1 else f"{experiment.repeats} times"
    stopped = "" if result.complete else f" The run was stopped after {len(sizes)} of {result.n_splits} splits."
    return (
        f"Models were tested on {how}{stratified}, {repeats}, with random seed {experiment.seed}; a split had on "
        f"average {sizes['train'].mean():,.0f} training and {sizes['test'].mean():,.0f} test samples.{stopped}"
    )


def _hiding(result: Result) -> str:
    experiment, sentences = result.experiment, []
    if experiment.labels_per_class:
        sentences.append(
            f"We kept the labels of {experiment.labels_per_class} random training samples per "
            f"{result.data.kind.label_word}, and hid the rest."
        )
    elif experiment.missing and hides_entries(result):
        sentences.append(f"We hid {_percent(experiment.missing)} of the known training label entries at random.")
    elif experiment.missing:
        known = result.tables["splits"]["known"].mean()
        sentences.append(
            f"We hid the labels of {_percent(experiment.missing)} of the labelled training samples at random, "
            f"leaving {known:,.0f}."
        )
    if method_named(experiment.method).sees_test or experiment.splitter.tests_hidden:
        sentences.append("The method could see the test samples' features, but not their labels.")
    return " ".join(sentences)


def _preprocessing(result: Result) -> str:
    count, filling = result.data.imputed, FILLINGS[result.data.imputation]
    sentences = [f"Missing feature values ({count:,}) were imputed with {filling}."] if count else []
    if "sparse" in result.traits:
        sentences.append("All models worked on principal components of the most variable features of all samples.")
    if "components" in result.traits:
        sentences.append(
            "The method was given principal components of the labelled and unlabelled samples that it could see, "
            "smoothed over their neighbour graph."
        )
    elif "sparse" not in result.traits:
        sentences.append(_SCALINGS.get(result.values.get("scaling", ""), ""))
    return " ".join(sentences).strip()


def _models(result: Result) -> str:
    phrases = {key: baseline.phrase for key, baseline in BASELINES.items()} | {"labelled-only": "its plain version"}
    others = [phrases.get(key, name) for key, name in result.models.items() if key != "method"]
    corrected = len(result.tables["splits"]) > 1 and not result.experiment.splitter.same_samples
    interval = "the Nadeau-Bengio correction for overlapping splits" if corrected else "the spread over test samples"
    positive = f" The positive class was {result.data.positive}." if result.data.positive else ""
    metric, plain = metric_words(result.main_metric), method_named(result.experiment.method).labelled_only_means
    return (
        f"On the same splits and labels, it was compared with {listed(others)}. The plain version "
        f"(“{result.models['labelled-only']}”) was {_lowered(plain)} Paired differences in {metric} are given with "
        f"95% intervals based on {interval}.{positive}"
    )


def _own_models(result: Result) -> str:
    """The run's notes hold each of the user's models as scikit-learn prints it."""
    trees = [f"“{result.models[key]}” was {_lowered(MEANINGS[key])}" for key in result.own_models if key in MEANINGS]
    own = [note for note in result.notes if getattr(note, "key", "") == "own-model"]
    return " ".join(trees + own)


def _software(result: Result) -> str:
    versions = dict(result.versions)
    release = versions.pop("halflabel", "")
    return f"Analyses used Halflabel {release} ({', '.join(f'{name} {number}' for name, number in versions.items())})."
