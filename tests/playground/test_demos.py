import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from engine import load, run
from engine.cli import main
from engine.evaluation.links import experiment_from
from engine.methods import METHODS
from engine.playground.demos import demos_of, experiment_of, finding, real_demo
from engine.playground.setup import Setup


def printed(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("key", METHODS)
def test_listed_demos_run_and_lead_where_they_say(key, capsys):
    """On one seed's five splits. `python -m benchmarks.demos` holds the margins over ten seeds."""
    listed = {method["key"]: method["demos"] for method in printed(capsys, "methods")["methods"]}
    assert list(listed) == list(METHODS) and [demo["kind"] for demo in listed[key]] == ["helps", "fails", "real"]
    leads = {}
    for demo in listed[key][:2]:
        assert "--seed" not in demo["arguments"]
        setup = Setup.of(dict(parse_qsl(urlsplit(demo["address"]).query)))
        assert (setup.method.key, setup.kind, setup.demo.data) == (key, demo["kind"], demo["arguments"][0])
        found = printed(capsys, "run", *demo["arguments"], "--seed", "77")["metrics"]
        leads[demo["kind"]] = found["method"][demo["metric"]]["mean"] - found["labelled-only"][demo["metric"]]["mean"]
    assert leads["helps"] > max(0.02, leads["fails"] + 0.02)
    real = experiment_from(dict(parse_qsl(urlsplit(listed[key][2]["address"]).query)))
    assert real == (experiment_of(key, demos_of(key)["real"]), [])


@pytest.mark.parametrize("key", ["ssrvm", "dawha", "wfsam"])
def test_a_real_demo_ends_in_a_finding_that_its_data_bears_out(key):
    demo = demos_of(key)["real"]
    data, experiment = load(demo.data), experiment_of(key, demo)
    result = run(data, experiment.changed({"repeats": 2}), only=["labelled-only"])
    found = finding(result, demo)
    assert found.with_idea == pytest.approx(result.per_split("method").mean()) and found.with_idea > found.without
    assert len(found.answers) == 6 and demo.metric == result.main_metric
    for name, label, _, verdict in found.answers.to_numpy():
        assert ("right" in verdict) == data.Y[data.ids.index(name), data.label_names.index(label)]
    assert real_demo(result) is None  # it has other repeats than the demo
