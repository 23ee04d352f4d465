"""Settings as data: one declaration gives the constructor argument, the slider, the check and the docs."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ..errors import HalflabelError

Value = int | float | str

LOG_STOPS = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 2.0, 4.0, 10.0, 30.0, 100.0, 1000.0)
SHARES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    help: str
    default: Value  # the `recommended` preset
    paper: Value
    stops: tuple[float, ...] = ()  # the slider's positions; any number between its ends is allowed
    words: Mapping[str, str] = dataclasses.field(default_factory=dict)  # allowed words, and how each is shown
    main: bool = False  # one of the few that matter most
    percent: bool = False

    @property
    def options(self) -> list[Value]:
        return [*self.words, *self.stops]

    @property
    def whole(self) -> bool:
        return all(isinstance(stop, int) for stop in self.stops)

    def show(self, value: Value) -> str:
        if isinstance(value, str):
            return self.words[value]
        return f"{100 * value:g}%" if self.percent else f"{value:g}"

    def check(self, value: Any) -> Value:
        """`value`, which may be typed text, as this setting takes it."""
        if isinstance(value, str) and value in self.words:
            return str(value)
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        if self.stops and self.stops[0] <= number <= self.stops[-1]:
            if not self.whole:
                return number
            if number.is_integer():
                return int(number)
        raise HalflabelError(f"{self.name} cannot be {value!r}. It takes {self.allowed}.")

    def require(self, value: Any) -> None:
        """The same for an estimator's field, which is used as it stands, and so cannot be typed text."""
        checked = self.check(value)
        if not isinstance(value, {str: str, int: Integral, float: Real}[type(checked)]):
            raise HalflabelError(f"{self.name} cannot be {value!r}. It takes {self.allowed}.")

    @property
    def allowed(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        numbers = [f"{kind} from {self.stops[0]:g} to {self.stops[-1]:g}"] if self.stops else []
        return " or ".join([*self.words, *numbers])


def setting(
    default: Value,
    label: str,
    help: str,
    stops: Iterable[float] = (),
    *,
    paper: Value | None = None,
    **rest: Any,
) -> Any:
    """Declare a field of an estimator as a setting that users can move. `paper` defaults to `default`."""
    parameter = Parameter("", label, help, default, default if paper is None else paper, tuple(stops), **rest)
    return dataclasses.field(default=default, metadata={"parameter": parameter})


def parameters_of(estimator: Any) -> list[Parameter]:
    return [
        dataclasses.replace(field.metadata["parameter"], name=field.name)
        for field in dataclasses.fields(estimator)
        if "parameter" in field.metadata
    ]


def paper_values(estimator: Any) -> dict[str, Value]:
    return {parameter.name: parameter.paper for parameter in parameters_of(estimator)}


def c_setting(default: float, **more: Any) -> Any:
    about = "Higher values follow every known label, even a wrong one; lower ones prefer a simple border."
    return setting(default, "Fit to the labels (C)", about, sorted({*LOG_STOPS, default}), **more)


def gamma_setting(default: float, paper: float) -> Any:
    return setting(
        default,
        "Kernel sharpness (γ)",
        "How fast similarity fades with distance. Higher values heed only very close samples and can "
        "overfit; lower ones draw smoother borders.",
        LOG_STOPS,
        paper=paper,
    )


def gamma_unit_setting(paper: str) -> Any:
    return setting(
        "median",
        "Sharpness is measured",
        "Against the typical distance between samples, one value suits most data. The papers use fixed values.",
        paper=paper,
        words={
            "median": "against the typical distance",
            "absolute": "as a fixed value",
            "classes": "divided by the number of classes",
        },
    )


def scaling_parameter(default: str, paper: str) -> Parameter:
    """Applied by `run` before the estimator sees the data; in a Pipeline, put a scaler in front instead."""
    return Parameter(
        "scaling",
        "Feature scaling",
        "Puts features on one scale, so that none counts more for its unit. Fitted on the training part alone. "
        "Automatic standardises, unless most values are zero: then it scales to 0–1. "
        "Centring suits genes, whose quiet ones are mostly noise; features in mixed units are still standardised.",
        default,
        paper,
        words={
            "auto": "automatic",
            "by-unit": "centred, if in one unit",
            "standard": "mean 0, spread 1",
            "range": "0 to 1",
            "none": "as they are",
        },
    )
