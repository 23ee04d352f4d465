"""The markers' tests, against SciPy and plain least squares, and under shuffled labels."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from benchmarks.findings import DESIGNS, false_find, simulated
from engine import load
from engine.data.recipe import Recipe, Transform
from engine.findings.markers import Classified, proven

from ..made_up import made_up


def markers_of(data, name="a", contrast=None):
    """One class's rows, in the order of the features."""
    table = Classified.of(data).markers(contrast).table
    return table[table["class"] == name].set_index("feature").loc[list(data.feature_names)]


def with_sides(inside, seed=0, **fields):
    inside = np.asarray(inside, bool)
    data = made_up(n=len(inside), signal=0, seed=seed)
    data.X[inside, 0] += 1.5
    return dataclasses.replace(data, Y=np.column_stack([inside, ~inside]).astype(float), **fields)


def both_t_tests(a, b):
    return np.maximum(*(stats.ttest_ind(a, b, equal_var=equal, nan_policy="omit").pvalue for equal in (True, False)))


@given(st.integers(3, 12), st.integers(3, 40), st.integers(0, 99))
def test_p_is_the_larger_of_student_s_and_welch_s_whatever_the_storage_offset_or_scale(n, m, seed):
    data = with_sides([1] * n + [0] * m, seed)
    p = both_t_tests(data.X[:n], data.X[n:])
    for X in (data.X, sparse.csr_array(data.X), data.X + 1e7, data.X * 1e300):
        found = markers_of(dataclasses.replace(data, X=X))
        assert np.allclose(found["p"], p, rtol=1e-5, atol=0)
    assert np.allclose(found["q"], stats.false_discovery_control(p), rtol=1e-5, atol=0)


def test_q_is_over_all_classes_and_gaps_are_left_out():
    data = made_up(classes=3, signal=1.0)
    data.X[:20, 1], data.X[3:, 2], data.X[:, 3] = np.nan, np.nan, 7
    table = Classified.of(data).markers().table
    tested, inside = table.dropna(subset="p"), data.Y[:, 0] == 1
    assert set(table["feature"]) - set(tested["feature"]) == {"f2", "f3"}
    assert table[["log2_fold_change", "p", "q"]].isna().nunique(axis=1).eq(1).all()
    assert np.allclose(tested["q"], stats.false_discovery_control(tested["p"]))
    assert markers_of(data)["p"]["f1"] == pytest.approx(both_t_tests(data.X[inside, 1], data.X[~inside, 1]))


def test_replicates_count_as_their_patient():
    patient = np.repeat(np.arange(14), 5)
    data = with_sides(patient < 6, groups=patient)
    means = pd.DataFrame(data.X).groupby(patient).mean().to_numpy()
    assert np.allclose(markers_of(data)["p"], both_t_tests(means[:6], means[6:]))
    assert "means of 14 subjects" in Classified.of(data).markers().how


def test_a_patient_with_both_classes_is_paired():
    patient, inside = np.repeat(np.arange(9), 6), np.arange(54) % 2 == 0
    inside[-6:] = False  # this one has no pair
    data = with_sides(inside, groups=patient)
    data.X[:] += 10 * patient[:, None]
    a, b = (pd.DataFrame(data.X[side]).groupby(patient[side]).mean().to_numpy()[:8] for side in (inside, ~inside))
    found = markers_of(data)
    assert np.allclose(found["p"], stats.ttest_rel(a, b).pvalue) and found["p"]["f0"] < 0.01
    assert "paired t-tests on the means of 8" in Classified.of(data).markers().how


def test_a_few_pairs_among_many_patients_count_once_on_the_smaller_side():
    patient, inside = np.r_[np.arange(30), 0, 1], np.r_[np.arange(30) >= 22, True, True]
    data = with_sides(inside, groups=patient)
    assert np.allclose(markers_of(data)["p"], both_t_tests(data.X[inside], data.X[2:22]))


def test_the_batch_is_allowed_for_as_in_a_linear_model():
    batch, inside = np.arange(60) // 20, np.arange(60) % 20 < np.repeat([3, 10, 17], 20)
    data = with_sides(inside, batches=batch.astype(str))
    data.X[:, 1] += 5 * batch
    design = np.column_stack([inside, np.eye(3)[batch]])
    beta, squares = np.linalg.lstsq(design, data.X)[:2]
    p = 2 * stats.t.sf(np.abs(beta[0]) / np.sqrt(squares / 56 * np.linalg.inv(design.T @ design)[0, 0]), 56)
    found = markers_of(data)
    assert np.allclose(found["log2_fold_change"], beta[0]) and (found["p"] >= p * 0.999999).all()
    assert np.allclose(found["p"], p, rtol=0.15)
    assert found["q"]["f1"] > 0.05 > markers_of(dataclasses.replace(data, batches=None))["q"]["f1"]


@pytest.mark.parametrize(
    ("inside", "fields", "said"),
    [
        (np.arange(20) < 2, {}, "needs 3 labelled samples on each side. Too few to test: a (2 against 18)"),
        (np.arange(20) % 2, {"groups": np.arange(20) // 10}, "3 or more subjects, and these come from 2"),
        (np.arange(20) % 2, {"batches": np.arange(20) // 10, "recipe": Recipe(batch="donor")}, "column “donor”"),
        (np.arange(20) < 10, {"batches": np.arange(20) // 10}, "cannot be told from the batch"),
        (np.arange(20) < 10, {"task": "pairs"}, "not independent"),
    ],
)
def test_what_cannot_be_tested_is_left_empty_with_the_reason(inside, fields, said):
    found = Classified.of(with_sides(inside, **fields)).markers()
    assert found.table[["log2_fold_change", "p", "q"]].isna().all(axis=None) and said in found.why_not


def test_a_clean_split_of_few_samples_is_only_as_sure_as_its_chance():
    data = with_sides([1] * 4 + [0] * 4)
    data.X[:, 0] = data.Y[:, 0]
    assert markers_of(data)["p"]["f0"] == pytest.approx(stats.fisher_exact([[4, 0], [0, 4]]).pvalue)


def test_a_contrast_leaves_the_other_classes_out():
    data = made_up(classes=3)
    a, c = (data.X[data.Y[:, column] == 1] for column in (0, 2))
    found = markers_of(data, "c", ("c", "a"))
    assert np.allclose(found["p"], both_t_tests(c, a)) and np.allclose(found["mean_rest"], a.mean(axis=0))


def test_an_unknown_label_of_several_is_on_neither_side():
    data = made_up("multilabel")
    data.Y[:30, 0] = np.nan
    assert np.allclose(markers_of(data)["p"], both_t_tests(*(data.X[data.Y[:, 0] == side] for side in (1, 0))))


def test_a_fourfold_rise_is_2_on_any_scale(rng):
    data = made_up(n=400, features=60)
    X = rng.lognormal(rng.uniform(1, 7, 60), 0.2, (400, 60)) * np.where(np.arange(60) == 0, 1 + 3 * data.Y[:, :1], 1)
    told = Recipe(transform=Transform(("clr",)))
    for values, recipe in ((X, None), (X / 500, None), (np.log2(X), None), (np.log2(X) - 6, None), (np.log(X), told)):
        change = markers_of(dataclasses.replace(data, X=values, recipe=recipe))["log2_fold_change"]
        assert change["f0"] == pytest.approx(2, abs=0.1) and change[1:].abs().max() < 0.15


@pytest.mark.parametrize("design", DESIGNS)
def test_shuffled_labels_seldom_give_a_marker_and_planted_ones_are_found(design):
    assert np.mean([false_find(design, seed, genes=200) for seed in range(30)]) <= 0.1
    table = Classified.of(simulated(design, 0, genes=200, planted=5)).markers().table
    found = set(table["feature"][proven(table) & (table["class"] == "0")])
    assert len(found & {f"g{number}" for number in range(5)}) >= max(4, len(found) - 2)


@pytest.mark.public_data
def test_of_the_mouse_cortex_s_proteins_app_passes_and_pcamkii_does_not(public_data):
    mice = load(public_data / "formats/mice-protein/Data_Cortex_Nuclear.csv", target="Genotype")
    found = markers_of(mice, "Ts65Dn")
    assert found["q"]["APP_N"] < 1e-4 and found["q"]["pCAMKII_N"] > 0.9
    assert 2 ** found["log2_fold_change"]["APP_N"] == pytest.approx(1.17, abs=0.02)
