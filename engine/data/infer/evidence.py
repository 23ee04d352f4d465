"""The one way to decide. Rules give evidence, and `resolve` weighs it, or asks the user."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from ..roles import AmbiguousInput, Question

# A heading alone is WEAK, and values are FAIR or STRONG. CERTAIN is what the user says, or the format declares.
HINT, WEAK, FAIR, STRONG, CERTAIN = 1, 2, 3, 5, 100
MARGIN = WEAK  # a smaller lead is a tie


@dataclass(frozen=True)
class Evidence:
    value: Any
    strength: int  # below 0, it speaks against the value
    reason: str = ""  # in the user's words; it completes "because ..."


def gathered(rules: Iterable[Callable[..., Evidence | None]], *subject: Any) -> list[Evidence]:
    return [found for rule in rules if (found := rule(*subject))]


def weighed(evidence: Iterable[Evidence]) -> list[Evidence]:
    """Each value that has support on balance, with its total and its best reason. The strongest comes first."""
    by_value: dict[Hashable, list[Evidence]] = {}
    for item in evidence:
        by_value.setdefault(item.value, []).append(item)
    totals = [
        Evidence(value, sum(item.strength for item in items), max(items, key=lambda item: item.strength).reason)
        for value, items in by_value.items()
    ]
    return sorted((total for total in totals if total.strength > 0), key=lambda total: -total.strength)


def resolve(
    evidence: Iterable[Evidence], default: Any, enough: int = HINT, ask: Callable[[list[Any]], Question] | None = None
) -> Evidence:
    """The best value. If it has less than `enough` or ties, the user is asked, or without `ask` the default holds."""
    ranked = weighed(evidence)
    if not ranked:
        return Evidence(default, 0)
    best = ranked[0]
    tied = [item.value for item in ranked if best.strength - item.strength < MARGIN]
    if ask and (len(tied) > 1 or best.strength < enough):
        raise AmbiguousInput(ask(tied))
    return best if best.strength >= enough else Evidence(default, 0)
