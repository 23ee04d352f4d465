"""Whether the method helped, and the sentences that say so."""

from dataclasses import dataclass
from typing import Literal

from ...methods.baselines import BASELINES
from ..homologues import FLATTERED
from ..notes import PICKED
from ..result import Result
from ..splits.batches import INSEPARABLE
from .intervals import Difference, SampleScores, Standing, difference, lead
from .words import metric_words

WORDS: dict[Standing, str] = {
    "better": "better than",
    "worse": "worse than",
    "unclear": "not distinguishable from",
    "identical": "not distinguishable from",
}
PHRASES = {"labelled-only": "its plain version"} | {key: b.phrase for key, b in BASELINES.items()}

Tone = Literal["good", "mixed", "bad"]


@dataclass(frozen=True)
class Verdict:
    differences: dict[str, Difference]  # the method's lead over each other model
    sentence: str
    caution: str  # names a plain baseline or own model that clearly beats the method, and whatever flatters the score
    best: str  # the plain baseline that the sentence leads with
    headline: str  # the sentence without its numbers
    tone: Tone
    by_batch: bool = False  # whether the batch alone explains the score


def verdict(result: Result) -> Verdict:
    own = SampleScores.of(result, "method")
    leads = {model: lead(result, own - SampleScores.of(result, model)) for model in list(result.models)[1:]}
    best = _best_baseline(leads)
    sentence, (headline, tone) = _sentence(result, leads, best), _headline(leads, best)
    cautions = [
        f"“{result.models[model]}” does better than the method."
        for model in (*BASELINES, *result.own_models)
        if model != "no-skill" and model in leads and leads[model].finding == "worse"
    ]
    cautions += result.failures
    if result.experiment.picked:
        cautions.append(PICKED)
    if "homologues" in result.traits:
        cautions.append(FLATTERED)
    inseparable = INSEPARABLE.key in result.traits and "batch" in leads
    if inseparable:  # a test on unseen batches would be refused
        cautions.append(INSEPARABLE)
    elif _batch_predicts(result):
        cautions.append("Classes and batches go together in this data, so test on unseen batches before trusting it.")
    if by_batch := inseparable or (_batch_predicts(result) and leads["batch"].finding != "better"):
        score = result.per_split("batch").mean()
        sentence = f"The batch alone explains this score: it reaches {score:.3f} with no measurement. {sentence}"
        headline, tone = "The batch alone explains this score.", "bad"
    return Verdict(leads, sentence, " ".join(cautions), best, headline, tone, by_batch)


def _best_baseline(leads: dict[str, Difference]) -> str:
    """The labelled-only version shares the method's settings, so it counts as plain only where it clearly wins."""
    plain = [model for model in leads if model in BASELINES and not _is_idle_batch(model, leads)]
    if "labelled-only" in leads and leads["labelled-only"].finding == "worse":
        plain.append("labelled-only")
    return min(plain, key=lambda model: leads[model].mean)


def _is_idle_batch(model: str, leads: dict[str, Difference]) -> bool:
    """Where nothing has any skill, the batch can come first by luck, and naming it would be a false alarm."""
    return model == "batch" and leads["batch"].mean >= leads["no-skill"].low


def _batch_predicts(result: Result) -> bool:
    return "batch" in result.models and difference(result, "batch", result, "no-skill").finding == "better"


def _sentence(result: Result, leads: dict[str, Difference], best: str) -> str:
    first = (
        f"In {metric_words(result.main_metric)}, {result.models['method']} is {WORDS[leads[best].finding]} "
        f"{PHRASES[best]}, the best plain baseline ({leads[best]})."
    )
    others = [model for model in ("no-skill", "labelled-only") if model in leads and model != best]
    wins = {leads[model].finding == "better" for model in others}
    clauses = [f"{WORDS[leads[model].finding]} {PHRASES[model]}" for model in others]
    sentences = [first, f"It is {(' but ' if len(wins) > 1 else ' and ').join(clauses)}."] if others else [first]
    beaten = {model for model in (best, *others) if leads[model].finding == "better"} - {"no-skill"}
    if beaten and "components" in result.traits:
        sentences.append("Only the method was given smoothed components, so the gain may be theirs.")
    return " ".join(sentences)


def _headline(leads: dict[str, Difference], best: str) -> tuple[str, Tone]:
    guessing, plain = leads["no-skill"], leads[best]
    if guessing.finding == "worse":
        return "It does worse than guessing here.", "bad"
    if plain.finding == "worse":
        return f"A simpler model does better: {PHRASES[best]}.", "mixed" if guessing.finding == "better" else "bad"
    if guessing.finding != "better":
        if guessing.mean > 0:
            return "It scores above guessing, but that could still be luck.", "mixed"
        return "It does no better than guessing here.", "bad"
    if plain.finding != "better":
        return f"It beats guessing, with no clear gain over {PHRASES[best]}.", "mixed"
    return "It beats the best plain baseline.", "good"
