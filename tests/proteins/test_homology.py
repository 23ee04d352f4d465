import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Cancelled, Experiment, HalflabelError, cache, progress, run
from engine.algorithms.proteins.homology import families
from engine.data.proteins import families as family_module
from engine.evaluation import homologues
from engine.evaluation.judging.verdict import verdict

from ..data.study import opened, said
from ..evaluation.test_splitting import splits
from .planted import fasta, mutated, planted, protein

pytest.importorskip("pyopal")
ROWS = planted()
FAMILY = np.repeat(np.arange(60), 6)


def together(numbers):
    return np.equal.outer(numbers, numbers)


def scored(data, split, **rest):
    return run(
        data,
        Experiment("ssrvm" if data.kind.pairs else "sml-svm", split=split, **rest),
        detailed=False,
        only=["standard", "no-skill"],
    )


def test_planted_families_are_found_in_any_order(rng):
    order = rng.permutation(len(ROWS))
    found = families([ROWS[row][2] for row in order], 0.3)
    np.testing.assert_array_equal(together(found), together(FAMILY[order]))


def test_identity_and_coverage_are_both_needed(rng):
    founder = protein(rng, 300)
    half, other = mutated(rng, founder, 0.5), protein(rng, 300)
    for second, identity, expected in [
        (half, 0.45, True),
        (half, 0.6, False),
        (founder[:150] + other[150:], 0.3, False),  # one shared domain
        (founder[:270] + other[270:], 0.3, True),
        (founder[100:180], 0.9, True),  # a fragment
        (founder[:140] + "GSGSGSGSGS" + founder[140:], 0.9, True),
        (other, 0.2, False),
    ]:
        assert (len(set(families([founder, second], identity))) == 1) == expected


@given(st.integers(0, 10**6), st.integers(80, 400), st.floats(0.55, 1))
def test_a_close_relative_joins_and_strangers_stay_apart(seed, length, kept):
    rng = np.random.default_rng(seed)
    founder = protein(rng, length)
    found = families([founder, mutated(rng, founder, kept), *(protein(rng, length) for _ in range(5))], 0.3)
    assert found[0] == found[1] and len(set(found)) == 6


def test_odd_sequences_do_no_harm(rng):
    long = protein(rng, 4500)
    found = families(["M", "XXXXXXXXXX", "UOBZJ" * 9, "M", "Q" * 300, long, mutated(rng, long[:300], 0.8)], 0.3)
    assert found[0] == found[3] and found[5] == found[6] and len(set(found)) == 5
    assert families(["MKV"], 0.3).tolist() == [0]


def test_homologues_stay_together_by_default_so_labels_that_only_follow_families_score_at_chance():
    data = opened(fasta(ROWS))
    assert scored(opened(fasta(ROWS), identity=1), "random").per_split("method").mean() > 0.75
    assert "60 families" in said(opened(fasta(ROWS), identity=0.3))
    for split in ("random", "folds", "unseen"):
        assert all(set(FAMILY[train]).isdisjoint(FAMILY[test]) for train, test in splits(data, split=split, repeats=1))
    result = scored(data, "random", repeats=10)
    assert abs(result.per_split("method").mean() - 0.5) < 0.1
    assert verdict(result).differences["no-skill"].finding != "better"
    assert homologues.FLATTERED not in result.notes and "Homologues were kept on one side" in " ".join(result.notes)


def test_the_share_with_a_homologue_is_counted_by_hand():
    rng, founders = np.random.default_rng(1), planted(8, 1)
    test = [(f"T{n}x", c, mutated(rng, s, 0.8) if n < 2 else protein(rng)) for n, (_, c, s) in enumerate(founders)]
    data = opened(("train.fa", fasta(founders)), ("test.fa", fasta(test)))
    result = scored(data, "given", repeats=1)
    assert any(note.startswith("25% of the test proteins") for note in result.notes)
    assert homologues.FLATTERED in verdict(result).caution


def pair_data(**roles):
    rng, names = np.random.default_rng(0), [row[0] for row in ROWS[:120]]
    listed = [[*rng.choice(names, 2, replace=False), n % 2] for n in range(300)]
    return opened([["protein_a", "protein_b", "label"], *listed], fasta(ROWS, "{0}"), **roles)


def families_in(data, rows):
    return [tuple(sorted(name.split("M")[0] for name in pair)) for pair in data.pairs[rows].tolist()]


def test_under_unseen_a_family_counts_as_one_protein():
    data = pair_data()
    for train, test in splits(data, split="unseen", repeats=5):
        assert len(test) and set(np.ravel(families_in(data, train))).isdisjoint(np.ravel(families_in(data, test)))


def test_with_an_identity_pairs_of_the_same_two_families_stay_together():
    for roles, apart in (({}, False), ({"identity": 0.3}, True)):
        data = pair_data(**roles)
        ((train, test),) = splits(data, repeats=1)
        assert set(families_in(data, train)).isdisjoint(families_in(data, test)) == apart


def test_families_join_the_user_s_own_groups():
    sheet = [
        ["protein", "class", "lab"],
        *([n, c, "one" if i in (0, 6) else f"lab {i}"] for i, (n, c, _) in enumerate(ROWS[:24])),
    ]
    data = opened(fasta(ROWS[:24], "{0}"), sheet, group="lab", identity=0.3)
    np.testing.assert_array_equal(together(data.groups), together(np.repeat([0, 0, 1, 2], 6)))


def test_opening_aligns_nothing_and_a_run_can_be_cancelled_while_it_aligns(monkeypatch):
    def cancel(*_):
        raise Cancelled

    cache.clear()
    monkeypatch.setattr(
        "engine.algorithms.proteins.homology.Alignments.significant", lambda *_: pytest.fail("it aligned")
    )
    data = opened(fasta(ROWS))
    with pytest.raises(Cancelled), progress.watching(cancel):
        scored(data, "random")


def test_without_the_aligner_runs_go_on_and_say_so(monkeypatch):
    cache.clear()
    monkeypatch.setitem(sys.modules, "pyopal", None)
    monkeypatch.setattr(family_module, "find_spec", lambda _: None)
    assert homologues.UNALIGNED in scored(pair_data(), "unseen", repeats=1).notes
    with pytest.raises(HalflabelError, match=r"\[homology\]"):
        opened(fasta(ROWS), identity=0.3)
