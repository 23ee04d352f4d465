"""Conformal prediction sets: the answers that cannot be ruled out at a stated coverage.

An answer's nonconformity is how far its score lies below the best. Of m held-out true answers, the
⌈coverage · (m + 1)⌉-th smallest is the threshold, and every answer within it is a candidate.
A model that is right more often than the coverage would get a threshold of 0, and its toss-ups would pass for
confident. So the threshold is never less than a share of the typical margin, which can only raise the coverage.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import HalflabelError

COVERAGE = 0.9
TOSS_UP = 0.25  # of the median margin


@dataclass(frozen=True)
class Candidates:
    allowed: np.ndarray  # samples by classes; with several labels, samples by labels by (no, yes)
    sentence: str


def checked_coverage(value: float | str) -> float:
    """A share between 0 and 1, from 0.9 or "90%"."""
    text = str(value).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 < share < 1:
        raise HalflabelError(f"The coverage must be a share above 0 and below 1, such as 0.9, not {text!r}.")
    return share


def conformal_quantile(values: np.ndarray, share: float) -> float:
    """What one more value of the same kind stays within, `share` of the time; at most the largest of `values`."""
    if not len(values):
        return math.inf
    rank = math.ceil(round(share * (len(values) + 1), 9))
    return float(np.sort(values)[np.clip(rank, 1, len(values)) - 1])


def class_candidates(scores: np.ndarray, truth: np.ndarray, coverage: float) -> Candidates:
    """`truth` is a column: the class of each sample whose scores came from a fit that lacked it, or else NaN."""
    nonconformity = scores.max(axis=1, keepdims=True) - scores
    held = np.flatnonzero(~np.isnan(truth[:, 0]))
    threshold = conformal_quantile(nonconformity[held, truth[held, 0].astype(int)], coverage)
    toss_up = TOSS_UP * np.median(np.partition(nonconformity, 1, axis=1)[:, 1])
    return Candidates(nonconformity <= max(threshold, toss_up), _sentence(len(held), coverage))


def label_candidates(scores: np.ndarray, truth: np.ndarray, coverage: float) -> Candidates:
    """Yes and no each get a threshold of their own: a rare label's many easy noes must not vouch for its yeses."""
    nonconformity = np.maximum(np.stack([2 * scores - 1, 1 - 2 * scores], axis=-1), 0)
    held = [nonconformity[..., answer][truth == answer] for answer in (0, 1)]
    toss_up = TOSS_UP * np.median(nonconformity.max(axis=-1))
    least = max(conformal_quantile(np.concatenate(held), coverage), toss_up)
    thresholds = [max(conformal_quantile(values, coverage), least) for values in held]
    return Candidates(nonconformity <= thresholds, _sentence(min(map(len, held)), coverage))


def _percent(share: float) -> str:
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def _sentence(held: int, coverage: float) -> str:
    if not held:
        return "No held-out label speaks for these samples, so no answer can be ruled out and none is confident."
    most = held / (held + 1)
    if coverage > most:
        needed = math.ceil(round(coverage / (1 - coverage), 9))
        return (
            f"A coverage of {_percent(coverage)} takes {needed:,} held-out labels. These {held:,} support only "
            f"{_percent(most)}: that is how often the candidates should include the truth, if the labelled samples "
            "are typical of the rest."
        )
    return (
        f"The candidates should include the truth for at least {_percent(coverage)} of the samples, if the labelled "
        f"samples are typical of the rest. These {held:,} held-out labels support a coverage of up to {_percent(most)}."
    )
