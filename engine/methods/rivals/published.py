"""The two kinds of rival: an algorithm that somebody published, and a method with one of its parts changed by us."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..base import Estimator
from ..method import Model
from ..parameters import Value, paper_values


@dataclass(frozen=True)
class Published(Model):
    """It is the same algorithm under every preset: it has the paper's values, and learns from the features themselves.

    Only the settings in `inherits` follow the method's. They are sizes and widths that anyone must choose for
    their data, and sharing them keeps the comparison fair.
    """

    inherits: tuple[str, ...] = ()

    def values(self, of_method: Mapping[str, Value]) -> dict[str, Any]:
        # A 0 is not followed: with no rounds, a self-training rival would not be one.
        followed = {name: of_method[name] for name in self.inherits if of_method.get(name)}
        return {**paper_values(self.estimator), "representation": "features", **followed, **self.fixed}


def ablation(key: str, change: str, estimator: type[Estimator], **fixed: Any) -> Model:
    """It follows all of the method's settings but `fixed`."""
    return Model(key, f"{change} (our ablation)", estimator, fixed)
