from engine import Experiment, progress
from engine.comparison import sweep as sweeping
from pages.views.compare import sweeps

from ..made_up import made_up
from .driving import finish, html, page_with


def test_start_again_sweeps_what_the_sliders_say_now(monkeypatch):
    def sweep(data, experiment, vary, on_point):
        while experiment.missing == 0.5:  # until it is cancelled
            progress.step()
        return sweeping.sweep(data, experiment, vary, jobs=1)

    monkeypatch.setattr(sweeps, "sweep", sweep)
    page = page_with(
        "compare",
        made_up(),
        experiment=Experiment("sml-svm", missing=0.5, repeats=1),
        compare_words={"view": "settings", "vary": "rounds=0,1"},
    )
    page.button("start-settings").click().run()
    page.button("cancel-settings").click().run()
    page.select_slider("option-missing").set_value(0.1).run()
    page.button("again-settings").click().run()
    assert "have changed" not in html(page)
    assert finish(page).get("bidi_component")
