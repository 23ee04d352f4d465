"""The words that the pages use, for someone who has not met them."""

from engine.evaluation.metrics import METRICS
from engine.methods.baselines import MEANINGS

WORDS = {
    "Sample": "One thing that you measured: a gene, a patient, a molecule, a pair of proteins.",
    "Feature": "One measurement made on every sample, such as a gene's expression.",
    "Label": "The answer for a sample: its diagnosis, or a function that it has.",
    "Class": "A label of which each sample has exactly one.",
    "Multi-label": "Each sample can have several labels at once, as a gene has several functions.",
    "Bag and instance": "A bag is a sample made of several rows, its instances. Only the bag has a label.",
    "Hidden label": "A label that we know but keep from the method, to see how it copes with fewer.",
    "Model": "The rule that a method learns from labelled samples, and uses to predict others.",
    "Split": "One division of the samples into a part to learn from and a part to test on.",
    "Fold": "One of several equal parts, each of which is the test part once.",
    "Baseline": "A simple way to predict, which a method has to beat to be worth using.",
    "No skill": MEANINGS["no-skill"],
    "Plain version": "The same method with its idea switched off; for most, “Labelled only”.",
    "Exemplar": "The most typical member of a cluster.",
    "Logistic regression": MEANINGS["linear"],
    "Batch": "Samples that were measured together, such as on one plate. They can look alike for that reason alone.",
    "Components": "A few summary features that hold most of what varies between the samples.",
    "Standard SVM": MEANINGS["standard"],
    "95% interval": "The range in which the true difference plausibly lies. If it spans zero, the gap may be chance.",
    "Semi-supervised": "Learning from unlabelled samples as well as labelled ones.",
    "Self-training": "A model labels the samples it is surest of, then learns from those guesses too.",
    "Pseudo-label": "A label that the model gave itself. It may be wrong.",
    "SVM": "Support vector machine: draws the border that keeps two classes furthest apart.",
    "RVM": "Relevance vector machine: like an SVM, but it rests on a few telling samples.",
    "Kernel": "A measure of how alike two samples are.",
    "Ensemble": "Many small models, its members, that vote on the answer.",
    "Affinity propagation": "Groups similar samples, without being told how many groups there are.",
    "Mutual information": "How much knowing a feature tells you about a label. Zero is nothing.",
    "Overfitting": "Learning the accidents of the training samples, which do not hold for new ones.",
    "Leak": "Any way in which test answers reach the learning. It makes scores look better than they are.",
    "Tuning": "Trying several settings on the training labels, and keeping the best.",
}
GLOSSARY = sorted({**WORDS, **{m.name: m.meaning for m in METRICS.values()}}.items(), key=lambda item: item[0].lower())
