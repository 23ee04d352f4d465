"""Tables with random headings, orientation, order and IDs. Each is read rightly or draws a question."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from engine import Experiment, load, run
from engine.data.roles import AmbiguousInput

from .study import as_bytes, labels_of, prepared, transposed

ID_HEADINGS = ["sample", "ID", "Probe-Nr", "", "name", "{word}", "{word}"]
LABEL_HEADINGS = ["label", "diagnosis", "cell_type", "Befund", "grupo", "{word}", "{word}"]
PATIENT_HEADINGS = ["patient", "case_id", "PID", "MRN", "{word}", "{word}"]
CLASSES = [
    ("normal", "tumour"),
    ("T cell", "B cell", "NK"),
    ("0", "1"),
    ("1", "2", "3"),
    ("-", "1+", "2+"),
    ("WT", "null"),
]
NAMES = ["S{n:03d}", "GSM{big}", "{big}", "{word}", "x{n}_{word}"]
NAMES_WITH_PATIENT = ["P{p}_visit{v}", "TCGA-A{s}-{p:04d}-0{v}A", "d{v}.m{p}"]
FEATURES = ["f{n}", "ENSG{n:011d}", "S100A{n}", "Intensity_{n}", "{WORD}", "{word}", "{big}"]


@dataclass
class Study:
    files: list
    labels: list
    values: np.ndarray
    patients: np.ndarray | None


def filled(pattern, rng, n=0, p=0):
    word = "".join(rng.choice(list("bdfghjkmnpqrstvwxz"), 7))
    return pattern.format(n=n, big=100_003 + 37 * n, word=word, WORD=word.upper(), p=p, v=n % 4, s=p % 5)


def random_study(seed, repeated=None):
    rng = np.random.default_rng(seed)

    def one_of(options):
        return options[rng.integers(len(options))]

    size, width = 4 * rng.integers(10, 30), rng.integers(12, 60)
    patients = np.arange(size) // 4 if (rng.random() < 0.4 if repeated is None else repeated) else None
    unit = np.arange(size) if patients is None else patients
    values = rng.normal(7, one_of([0, 1.5]), width) + rng.normal(0, 0.6, (size, width))
    values += 0 if patients is None else rng.normal(0, 0.8, (size, width))[patients]
    values = one_of([values.round(3), (2**values).round()])
    classes, blank = one_of(CLASSES), 0 if repeated else one_of([0, 0.2, 0.7])
    labels = [
        None if rng.random() < blank else classes[k] for k in rng.permutation(unit.max() + 1)[unit] % len(classes)
    ]

    in_names = patients is not None and rng.random() < 0.5
    pattern = one_of(NAMES_WITH_PATIENT if in_names else NAMES)
    names = [filled(one_of(ID_HEADINGS), rng), *(filled(pattern, rng, n, p) for n, p in enumerate(unit))]
    facts = [[filled(one_of(LABEL_HEADINGS), rng), *labels]]
    if patients is not None and not in_names:
        pattern = one_of(["P{p}", "{big}", "{p}"])
        facts.append([filled(one_of(PATIENT_HEADINGS), rng), *(filled(pattern, rng, p, p) for p in patients)])
    if rng.random() < 0.4:
        facts.append([one_of(["sex", "batch"]), *rng.choice(["a", "b"], size)])
    facts = [facts[k] for k in rng.permutation(len(facts))]
    pattern = one_of(FEATURES)
    measured = [[filled(pattern, rng, 500 + n), *(f"{v:g}" for v in column)] for n, column in enumerate(values.T)]

    cut = rng.integers(len(facts) + 1)
    files = [[names, *facts[:cut], *measured, *facts[cut:]]]
    if rng.random() < 0.3:
        order = [0, *1 + rng.permutation(size)]
        files = [[names, *measured], [[column[k] for k in order] for column in (names, *facts)]]
    files = [
        as_bytes(transposed(columns) if number or rng.random() < 0.5 else columns)
        for number, columns in enumerate(files)
    ]
    return Study([(f"file{n}.csv", data) for n, data in enumerate(files)], labels, values, patients)


def read_rightly(study, roles, questions):
    """After a question, one of the answers on offer must lead there."""
    try:
        data = load(*study.files, **roles)
    except AmbiguousInput as asked:
        question = asked.question
        questions.append(question)
        return any(read_rightly(study, roles | {question.role: value}, []) for value in question.answers.values())
    groups = None if data.groups is None else data.groups.tolist()
    return (
        labels_of(data) == study.labels
        and data.X.shape == study.values.shape
        and np.allclose(data.X, prepared(data, study.values))
        and groups == (None if study.patients is None else study.patients.tolist())
    )


def test_no_table_is_misread_and_most_need_no_question():
    questions = []
    assert [seed for seed in range(80) if not read_rightly(random_study(seed), {}, questions)] == []
    assert len(questions) < 10


def test_noise_on_repeated_patients_scores_at_chance_where_a_plain_split_is_fooled():
    above_chance, fooled = [], []
    for seed in range(12):
        try:
            data = load(*random_study(seed, repeated=True).files)
        except AmbiguousInput:
            continue
        scores = run(data, Experiment("sml-svm", repeats=2)).tables["metrics"].set_index(["model", "metric"])["value"]
        above_chance.append(scores.sort_index()["method", "accuracy"].mean() - 1 / len(data.label_names))
        y = data.Y.argmax(axis=1)
        fooled.append(KNeighborsClassifier(1).fit(data.X[::2], y[::2]).score(data.X[1::2], y[1::2]))
    assert len(fooled) > 5 and np.mean(fooled) > 0.9 and np.mean(above_chance) < 0.08
