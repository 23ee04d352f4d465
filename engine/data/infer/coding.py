"""How label cells are to be read: as classes, lists of terms or flags, and what -1 and a gap mean."""

import re
from typing import Literal

import numpy as np

from ..cells.headings import marks_label, names_blanks
from ..cells.levels import NO, YES, class_keys, levels, term_marks
from ..cells.numbers import GAP
from ..formats.table import Table
from ..recipe import Labels, Names
from ..roles import Question, Roles
from .evidence import HINT, STRONG, Evidence, resolve


def _meaning_of_minus_one(file: str, keys: np.ndarray) -> Literal["class", "unknown"]:
    """Among 1, 0 and -1, scikit-learn's users mean unknown by -1, while the WFSAM paper means no, and unknown by 0."""
    whole_samples = ((keys == "-1").all(axis=0) == (keys == "-1").any(axis=0)).all()
    if not np.isin(keys, list(NO)).any():
        likely = Evidence("class", STRONG, "nothing else says no")
    else:
        likely = Evidence("unknown", STRONG if whole_samples or not (keys == "0").any() else HINT)
    question = Question(
        f"{file}: the labels hold 1, 0 and -1. Is -1 “no” and 0 missing, as in the WFSAM paper, or the reverse?",
        "minus_one",
        {"-1 is “no”": "class", "-1 is unknown": "unknown"},
    )
    return resolve([likely], None, STRONG, lambda _: question).value


def flag_coding(table: Table, columns: Names, roles: Roles) -> Labels:
    keys = levels([cell for name in columns for cell in table.cells(name)])
    seen = set(keys)
    minus_one = None
    if "-1" in seen:
        minus_one = roles.minus_one or _meaning_of_minus_one(table.file, np.array(keys).reshape(len(columns), -1))
    noes = NO - {"0"} | {"-1"} if minus_one == "class" else NO
    absent = (roles.absent or "no") if seen & YES and not seen & noes else None  # the file has no way of saying no
    return Labels(columns, "flags", minus_one=minus_one, absent=absent)


def lists_terms(cells: list[str], marks: str) -> bool:
    """A few samples that a sheet lists twice are a slip, not a list of terms."""
    twice = sum(GAP in cell for cell in cells)
    return bool(marks) and not (marks.endswith(GAP) and 0 < twice < max(3, len(cells) / 10))


def label_coding(table: Table, columns: Names, roles: Roles) -> Labels:
    if not columns:
        return Labels()
    if len(columns) > 1 or marks_label(columns[0]):
        return flag_coding(table, columns, roles)
    cells = table.cells(columns[0])
    found = term_marks(cells)
    possible = found or roles.terms is not None or any(re.search("[;|,]", cell) for cell in set(cells))
    marks = (found or ";|,") if possible else None
    if lists_terms(cells, found) if roles.terms is None else roles.terms:
        return Labels(columns, "terms", marks, absent=roles.absent or "no")
    keys = set(levels(cells)) - {""}
    on_a_scale = keys == {"-1", "1"} or any(re.fullmatch(r"-[2-9]", key) for key in keys)
    minus_one = (roles.minus_one or ("class" if on_a_scale else "unknown")) if "-1" in keys else None
    # Beside classes of one digit, 999 is a code for no answer.
    codes = sorted(key for key in keys if re.fullmatch("9{3,}", key))
    coded = codes and all(re.fullmatch(r"-?\d", key) for key in keys.difference(codes))
    guess = codes if coded else []
    unlabelled = [
        name for name in (guess if roles.unlabelled is None else roles.unlabelled) if name not in roles.keep_class
    ]
    return Labels(columns, "classes", marks, minus_one, unlabelled=tuple(unlabelled), kept=tuple(roles.keep_class))


def guess_blanks(table: Table, ids: list[str] | None, labels: Labels) -> tuple[int, ...]:
    """The rows of blanks and pooled quality controls: by their class or, if they have none, by their name."""
    if labels.form != "classes" or not labels.columns:
        return ()
    classes = class_keys(table.cells(labels.columns[0]), labels)
    blanks = set(filter(names_blanks, set(classes)))
    if len(set(classes) - blanks - {""}) < 2:  # then telling blanks from samples may be the very task
        return ()
    return tuple(
        row for row, key in enumerate(classes) if key in blanks or (not key and ids and names_blanks(ids[row]))
    )
