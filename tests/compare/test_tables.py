"""Tables to take home. Where `pdflatex` is installed, they are also compiled."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from engine import Experiment, compare, sweep
from engine.reporting import latex
from engine.reporting.tables import contest_latex, contest_table, sweep_latex, sweep_table

from .helpers import blobs

QUICK = Experiment("sml-svm", settings={"rounds": 0}, repeats=2, missing=0.5)
NAMES = ["[γδ T] *50% & $x^2$", '#1_{a}} \\input{x} ~<|>"', "Müller—中\x00\n\n?`Ω", "".join(map(chr, range(32, 600)))]


@pytest.fixture(scope="module")
def contest():
    datasets = [blobs(seed=seed, name=name) for seed, name in enumerate(NAMES[:2])]
    return compare(datasets, QUICK, ["sml-svm"], models=dict.fromkeys(NAMES, LogisticRegression()), jobs=1)


def test_the_wide_table_has_a_rounded_row_per_model_with_its_paired_interval(contest):
    table = contest_table(contest, "no-skill").query("data == @NAMES[0]").set_index("model")
    assert set(table.index) == {"sml-svm", "linear", "standard", "no-skill", *NAMES}
    lead = contest.points[0].judged.verdict.differences["no-skill"]
    assert table.loc["sml-svm", ["difference", "low", "high"]].tolist() == [round(x, 3) for x in vars(lead).values()]
    assert table.loc[NAMES[1], "auc"] == round(contest.results[0].per_split(NAMES[1], "auc").mean(), 3)
    assert set(contest.main_scores()) >= set(NAMES)


def test_a_sweeps_table_keeps_its_settings_whole_and_names_what_failed():
    found = sweep(blobs(40), QUICK, {"C": [0.01234], "missing": [0, 0.99]}, jobs=1)
    table = sweep_table(found)
    assert list(table["C"]) == [0.01234] * 2 and table["failed"][1].startswith("No training label")
    assert table["balanced_accuracy"][0] == round(found.results[0].per_split("method").mean(), 3)
    assert f"{table['balanced_accuracy'][0]:.3f}" in sweep_latex(found)


@given(st.text())
def test_any_name_becomes_plain_ascii_with_no_command_of_its_own(name):
    text = latex.escaped(name + "\\write18{&%")
    assert text.isascii() and text.isprintable() and "\\write" not in text
    bare = re.sub(r"\\.", "", text)
    assert not set("&%#_~") & set(bare) and bare.count("{") == bare.count("}") and bare.count("$") % 2 == 0


def test_latex_tables_are_well_formed(contest, tmp_path):
    tables = contest_latex(contest) + sweep_latex(sweep(blobs(name=NAMES[2]), QUICK, explore=3, jobs=1))
    assert tables.isascii() and tables.count(r"\begin{table}") == 5
    assert (
        r"{[}$\gamma$$\delta$ T] {*}50\% \& $\mathdollar$x\^{}2$\mathdollar$" in tables and r"M\"{u}ller---" in tables
    )
    if shutil.which("pdflatex"):
        (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}")
        words = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
