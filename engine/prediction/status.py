"""Which answers are confident. Each check can only take an answer's confidence away, and says why it did."""

from dataclasses import dataclass

import numpy as np

from ..data.receipt import some
from ..errors import Message
from ..evaluation.judging.verdict import Verdict, verdict
from ..methods.base import class_numbers
from .agreement import Agreement, agreement
from .calibration import Decisions
from .candidates import class_candidates, label_candidates
from .extras import Extras
from .forecast import recalls
from .training import Training

ENOUGH_TO_TEST = 20  # held-out labels; with fewer, a clear lead over guessing is too often chance
ENOUGH_PER_CLASS = 15  # from so many on, a class's own held-out labels say more than the parts do
LEAST_SUPPORT = 0.66
LEAST_RECALL = 0.5


@dataclass(frozen=True)
class Status:
    allowed: np.ndarray  # as in `Candidates`; an answer is confident if it is the only one allowed
    sentence: str
    cautions: tuple[str, ...]


def status_of(training: Training, coverage: float, extras: Extras) -> Status:
    multilabel, decisions = training.dataset.kind.multilabel, training.decisions
    judged = verdict(training.forecast) if training.forecast else None
    cautions = [judged.caution] if judged and judged.caution else []
    sets = label_candidates if multilabel else class_candidates
    reason = _why_untested(training, judged)
    if reason or not extras.same_scale:  # held-out labels rule nothing out
        candidates = sets(training.scores, np.full(training.known.shape, np.nan), coverage)
        return Status(candidates.allowed, candidates.sentence, tuple(filter(None, [reason, *cautions])))

    assert judged
    candidates, held_out = sets(training.scores, training.held_out, coverage), training.held_out
    # Easy noes must not vouch for a yes, nor pairs of known proteins for those of unseen ones.
    kinds = decisions.answer * multilabel if extras.unseen is None else extras.unseen[:, None]
    doubted, sentence = below_precision(decisions, held_out, coverage, kinds), candidates.sentence
    parts = None if multilabel else _parts(training)
    if reason := _why_unreliable(judged, int((~np.isnan(held_out)).any(axis=1).sum()), parts):
        doubted[:], cautions = True, [reason, *cautions]
    elif not multilabel:
        table, answer = recalls(held_out, decisions.answer, training.labels, False), decisions.answer[:, 0]
        weak = (table["recall"] < LEAST_RECALL).to_numpy()
        doubted[weak[answer]] = True
        if weak.any():
            missed = some(table["class"][weak], 10)
            sentence += f" Most held-out labels of {missed} were missed, so no such answer is confident."
        only_lassoed = (training.dataset.Y == 1).any(axis=0) & ~(training.evidence.Y == 1).any(axis=0)
        doubted[only_lassoed[answer]] = True
        if only_lassoed.any():
            untested = some(table["class"][only_lassoed], 10)
            sentence += f" All labels of {untested} were lassoed: type a few, so that such answers can be confident."
        if parts and parts.beyond_chance:
            few = table["held_out"].to_numpy() < ENOUGH_PER_CLASS
            doubted[few[answer] & (parts.support < LEAST_SUPPORT)] = True
    return Status(_with_runner_up(candidates.allowed, training.scores, doubted), sentence, tuple(cautions))


def below_precision(decisions: Decisions, truth: np.ndarray, precision: float, kinds: np.ndarray) -> np.ndarray:
    """The decisions whose margin is too narrow: held-out ones down to that margin were right less than `precision`.

    Coverage alone allows a tenth of all samples to be confident and wrong, even if only a fifth are confident.
    Each of the `kinds` is judged by its own held-out decisions.
    """
    doubted = np.zeros(truth.shape, bool)
    for kind in (kinds == value for value in np.unique(kinds)):
        held = kind & ~np.isnan(truth)
        order = np.argsort(-decisions.margin[held], kind="stable")
        margins, right = decisions.margin[held][order], (decisions.answer == truth)[held][order]
        good = np.flatnonzero(right.cumsum() >= precision * np.arange(1, len(right) + 1))
        if not held.any():
            doubted |= kind
        elif (kept := good.max(initial=-1) + 1) < len(margins):
            doubted |= kind & (decisions.margin <= margins[kept])
    return doubted


def _parts(training: Training) -> Agreement | None:
    """How parts of the labels agree, if some class has few."""
    classes = np.full(len(training.known), -1)
    classes[: training.evidence.n_samples] = class_numbers(training.evidence.Y)
    if np.unique(classes[classes >= 0], return_counts=True)[1].min() >= ENOUGH_PER_CLASS:
        return None
    return agreement(training.embedding.smoothed, classes, training.decisions.answer[:, 0])


def _why_untested(training: Training, judged: Verdict | None) -> str:
    if not (training.forecast and judged):
        return Message(
            f"The predictions could not be tested, so none is confident. {training.untested}", key="untested"
        )
    if judged.by_batch:
        score = training.forecast.per_split("batch").mean()
        return Message(
            f"The batch alone explains this score: it reaches {score:.3f} with no measurement. The predictions may "
            "only name each sample's batch, so none is confident.",
            key="by-batch",
        )
    return ""


def _why_unreliable(judged: Verdict, held_out: int, parts: Agreement | None) -> str:
    """Either enough held-out labels or the parts' agreement must show that the method beats guessing."""
    lead = judged.differences["no-skill"]
    if lead.mean <= 0:
        why = "The method did not beat guessing"
    elif (lead.finding == "better" and held_out >= ENOUGH_TO_TEST) or (parts and parts.beyond_chance):
        return ""
    elif parts:
        why = "Separate parts of your labels lead to different answers, and the lead over guessing could be chance"
    else:
        why = "The method's lead over guessing could be chance"
    return Message(
        f"{why}, so do not rely on these predictions. None is confident; more labels may help.", key="unreliable"
    )


def _with_runner_up(allowed: np.ndarray, scores: np.ndarray, doubted: np.ndarray) -> np.ndarray:
    if allowed.ndim == 3:
        return allowed | doubted[..., None]
    runner_up = np.argsort(-scores, axis=1, kind="stable")[:, 1:2]
    return allowed | (doubted & (np.arange(scores.shape[1]) == runner_up))
