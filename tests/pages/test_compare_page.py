from functools import partial

import pytest

from engine import Experiment, compare, progress
from engine.comparison import sweep as sweeping
from pages.views.compare import methods, sweeps

from ..made_up import made_up
from .driving import finish, html, live, move, page_with


def test_start_again_sweeps_what_the_sliders_say_now(monkeypatch):
    def sweep(data, experiment, vary, **_):
        while experiment.missing == 0.5:  # until it is cancelled
            progress.step()
        return sweeping.sweep(data, experiment, vary, jobs=1)

    monkeypatch.setattr(sweeps, "sweep", sweep)
    page = page_with(
        "compare",
        made_up(),
        experiment=Experiment("sml-svm", missing=0.5, repeats=1),
        words={"view": "settings", "vary": "rounds=0,1"},
    )
    page.button("start-settings").click().run()
    page.button("cancel-settings").click().run()
    move(page, "option-missing", 0.1).run()
    page.button("again-settings").click().run()
    assert "have changed" not in html(page)
    assert live(finish(page), "chart")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ({"vary": f"C={','.join(map(str, range(1, 31)))};gamma={','.join(map(str, range(1, 31)))}"}, "900 points"),
        ({"vary": "C=1;gamma=1;rounds=1"}, "varies 3 settings"),
        ({"view": "importance", "explore": "100000"}, "100,000 combinations"),
    ],
)
def test_a_links_sweep_that_is_too_large_is_named_and_not_replaced(words, named):
    page = page_with("compare", made_up(), words={"view": "settings", **words})
    assert named in html(page) and words.items() <= page.session_state["session"].words["compare"].items()
    assert not [button for button in page.button if button.label.startswith("Start ·") and not button.disabled]


def test_one_bad_value_of_a_sweep_is_dropped_alone():
    shown = html(page_with("compare", made_up(), words={"view": "settings", "vary": "=;rounds=1,many,3"}))
    assert "rounds cannot be" in shown and ": 1, 3." in shown


def test_which_method_opens_simply_and_keeps_its_choices_in_the_address(monkeypatch):
    monkeypatch.setattr(methods, "compare", partial(compare, jobs=1))
    words = {"view": "methods", "methods": "sml-svm,dawha"}
    page = page_with("compare", made_up(), experiment=Experiment("dawha", repeats=2), words=words)
    page.button("start-methods").click()
    assert html(finish(page)).count("<tr>") == 5 and "MLSVM" not in html(page) and "times" not in html(page)
    page.selectbox("address-against").set_value("dawha").run()
    page.checkbox("contest-rivals").check().run()
    tab = page.session_state["session"]
    assert tab.experiment.rivals and tab.words["compare"]["against"] == "dawha" and "paired with D-A-WHA" in html(page)
