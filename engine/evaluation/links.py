"""An experiment as the words of a page's address, and back.

    /run?data=yeast&method=sml-svm&preset=paper&missing=0.9&rounds=5

Names and values are those of the command line. What is left out has its default.
"""

import dataclasses
from collections.abc import Mapping
from urllib.parse import urlencode

from ..errors import HalflabelError, plain
from ..methods import METHODS, method_named
from .experiment import OPTIONS, SWITCHES, Experiment


def is_setting(name: str) -> bool:
    """Whether this word of an address belongs to the experiment, whatever its method."""
    name = name.replace("-", "_")
    return name in ("method", "preset", *SWITCHES, *OPTIONS) or any(name in m.parameters for m in METHODS.values())


def words_of(experiment: Experiment) -> dict[str, str]:
    usual = Experiment(experiment.method)
    options = {name: getattr(experiment, name) for name in ("preset", *OPTIONS)}
    words = {
        "method": experiment.method,
        **{name: value for name, value in options.items() if value != getattr(usual, name)},
        **{name: "yes" for name in SWITCHES if getattr(experiment, name)},
        **experiment.settings,
    }
    return {name: str(value) for name, value in words.items()}


def experiment_from(words: Mapping[str, str], method: str = "") -> tuple[Experiment, list[str]]:
    """The experiment, and a sentence for each value that had to be left out. Other words are passed over.

    `method` stands in where the words name none that exists.
    """
    experiment, problems = Experiment(method or next(iter(METHODS))), []
    for name in sorted(filter(is_setting, words), key=lambda name: (name != "method", name in SWITCHES)):
        try:
            experiment = _with_word(experiment, name.replace("-", "_"), words[name])
        except HalflabelError as error:
            problems.append(plain(error))
    return experiment, problems


def _with_word(experiment: Experiment, name: str, value: str) -> Experiment:
    if name == "method":
        return Experiment(method_named(value).key)
    if name in ("preset", *OPTIONS):  # not through `changed`, where one way of hiding labels silently ends the other
        return dataclasses.replace(experiment, **{name: value})  # type: ignore[arg-type]
    return experiment.changed({name: value})


def query(words: Mapping[str, object]) -> str:
    return urlencode(words, safe=",:")


def link(page: str, data: str, experiment: Experiment, **own: object) -> str:
    """The address of `page` with the data set of the key `data`. `own` are the page's own words, such as its view."""
    return f"/{page}?{query({'data': data, **words_of(experiment), **own})}"
