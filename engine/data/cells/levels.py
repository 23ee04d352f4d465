"""What cells of text mean: a class, no label, yes or no, a list of terms, or a number with a unit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ..recipe import Labels
from .names import words_of
from .numbers import BLANK, GAP, number

_UNKNOWN = re.compile(
    r"\[?(unknown|unlabell?ed|unassigned|unannotated|untested|missing|pending|no data|n\.d\.|tbd|\?+|'--|"
    r"not[ _](yet[ _])?(available|applicable|reported|known|determined|evaluated|assessed|tested|done|collected|"
    r"provided|scored|graded|examined|measured|recorded|labell?ed)|unscored|ungraded|"
    r"unk|nask|asku|navu|"  # HL7's codes, as in REDCap
    r"-(9{2,}|8{3,}|7{3,}|666|2147483648))]?|"  # the last is R's missing integer
    r"\[(discrepancy|not .+)]|missing: .+"
)
YES = {"1", "yes", "y", "true", "t", "+", "x", "✓", "pos", "positive", "present"}
NO = {"0", "no", "n", "false", "f", "-", "neg", "negative", "absent"}
# Marks for a gap that are a class in this company.
_SCORES = re.compile(r"\(?\d?\++\)?|\+/-|±|\+\d|pos|positive|weak")
_ALLELES = re.compile(
    r"|.*\b(wt|wild.?type|het\w*|homo?(zyg\w+)?|muta\w+|\w+sense|frame.?shift|splic\w+|\w+morph\w*|ko|flox\w*|"
    r"(non.?)?synonymous|silent|truncat\w+|deletion|insertion|in.?frame|[lg]of)\b.*"
)  # or beside blanks, since a program has one way to write a gap
_CLASS_BESIDE = {"-": _SCORES, "–": _SCORES, "null": _ALLELES}
_MOST_SPELLINGS = 1000  # more different cells are names, not classes
_WITH_UNIT = re.compile(r"([-+−]?[\d.,]*\d) ?(%|[^\W\d_][^\d]{0,11}|°[CF])")
_CASE = re.compile(
    r"\b(1|yes|true|pos|positive|malignant|interacts?|interacting|musk|tumou?r|cancer|case|diseased?|"
    r"metasta\w+|relapse|infected|treated|active|binder|responder|resistant|mutant|event|dead|krank)\b"
)
_CONTROL = re.compile(
    r"\b(0|no|non|not|false|neg|negative|benign|normal|control|ctrl|healthy|mock|untreated|vehicle|placebo|"
    r"wt|wild ?type|inactive|censored|alive|random|decoy|non\w+)\b"
)


def level(cell: str) -> str:
    """What makes two cells the same class: not letter case, nor 1.0 for 1. Empty if it is unknown."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").casefold()
    if re.fullmatch(r"-?\d(\.\d*)?e[+-]0?\d", text):  # as NumPy saves 1
        text = str(float(text))
    whole = re.fullmatch(r"\+?(-?\d+)([.,]0*)?", text)
    key = whole[1] if whole else text.rstrip(".")
    return "" if text in BLANK or key in BLANK or _UNKNOWN.fullmatch(text) or _UNKNOWN.fullmatch(key) else key


def unspelled(key: str) -> str:
    """A level without what R, Python and typists vary: T.cell, T_cell, T-cells and Tcell are all tcell."""
    joined = re.sub(r"(?<=[^\W\d_])[-._ ](?=[^\W_])|(?<=\d)[-._ ](?=[^\W\d_])|(?<=[+-])[._ ](?=[^\W_])", "", key)
    return re.sub(r"(?<=[a-z]{4})s$", "", joined)


def levels(cells: Sequence[str], kept: Collection[str] = ()) -> list[str]:
    """Each cell's level, judged by its company. Those that are `kept` stay as they are."""
    keys = {cell: level(cell) for cell in set(cells)}
    company = {key for cell, key in keys.items() if key or not cell}
    for cell in [cell for cell, key in keys.items() if not key]:
        mark = cell.casefold().replace("−", "-")
        if mark in _CLASS_BESIDE and any(map(_CLASS_BESIDE[mark].fullmatch, company)):
            keys[cell] = mark.replace("–", "-")
    if len(company) <= _MOST_SPELLINGS:
        first = {unspelled(key): key for key in sorted(company, reverse=True)}
        for dotted in (key for key in company if ".." in key):  # R writes CD4..T for CD4+ T, but for CD4- T too
            if len(meant := [key for key in company - {dotted} if re.sub(r"\W", ".", key) == dotted]) == 1:
                first[unspelled(dotted)] = first[unspelled(meant[0])]
        keys = {cell: first.get(unspelled(key), key) for cell, key in keys.items()}
    return [f"{cell} " if cell in kept else keys[cell] for cell in cells]  # no other level ends in a space


def spellings(cells: Sequence[str], kept: Collection[str] = ()) -> dict[str, str]:
    """Each level with its commonest spelling, in natural order."""
    found: dict[str, str] = {}
    commonest = [cell for cell, _ in Counter(cells).most_common()]
    for cell, key in zip(commonest, levels(commonest, kept), strict=True):
        if key:
            found.setdefault(key, key if re.fullmatch(r"-?\d+", key) else cell)
    return {key: found[key] for key in sorted(found, key=lambda k: re.sub(r"\d+", lambda m: m[0].zfill(20), k))}


def class_keys(cells: Sequence[str], labels: Labels) -> list[str]:
    """Each cell's level, or nothing if the recipe says that it is no label."""
    unlabelled = {*labels.unlabelled, *map(level, labels.unlabelled), "-1" if labels.minus_one == "unknown" else ""}
    return [
        "" if key in unlabelled or cell in unlabelled else key
        for cell, key in zip(cells, levels(cells, labels.kept), strict=True)
    ]


def class_of_each(cells: Sequence[str], classes: Sequence[str], repeats: int) -> dict[str, str]:
    """Each level's class, if none has two and they occur `repeats` times on average. Else nothing."""
    met = [(key, label) for key, label in zip(levels(cells), classes, strict=True) if key and label]
    return dict(met) if len(set(met)) == len(dict(met)) <= len(met) / repeats else {}


def within_classes(cells: Sequence[str], classes: Sequence[str]) -> bool:
    """Whether the cells cut every class into several repeated parts, none of which holds two classes."""
    parts = Counter(class_of_each(cells, classes, 2).values())
    return len(parts) > 1 and min(parts.values()) > 1 and parts.total() >= 6


def is_flag(cells: Sequence[str]) -> bool:
    """Whether the cells say only yes, no or nothing."""
    return len(distinct := list(set(cells))) < _MOST_SPELLINGS and set(levels(distinct)) <= {*YES, *NO, "-1", ""}


def as_list(cell: str) -> str:
    """Python's ['a', 'b'] and Affymetrix's a /// b, as a; b."""
    if re.fullmatch(r"""[\[{(](['"].*['"],?)?[]})]""", cell):
        return ";".join(found[1] for found in re.findall(r"""(['"])(.*?)\1""", cell))
    return cell.replace("///", ";")


def _split_by(marks: str, cells: set[str]) -> bool:
    """Whether these marks stand between terms. "Carcinoma, NOS" is one class: real terms recur in other company."""
    lists = {frozenset(term.strip().casefold() for term in re.split(f"[{marks}]", cell)) - {""} for cell in cells}
    uses = Counter(term for terms in lists for term in terms)
    inside_names = marks in (",", " ")
    needed = 2 if inside_names else 1
    if not any(len(terms) > 1 and sum(uses[term] > 1 for term in terms) >= needed for terms in lists):
        return False
    if not inside_names or all(":" in term for term in uses):  # as in GO:0006412
        return True
    return marks == "," and len(set(map(len, lists))) > 1 and "nos" not in uses


def term_marks(cells: Sequence[str]) -> str:
    """The characters between terms if the cells are lists of terms, or else nothing."""
    distinct = set(map(as_list, set(cells)))
    for marks in (";|" + GAP, ",", " "):
        if _split_by(marks, distinct):
            return marks
    return GAP if any(GAP in cell for cell in distinct) else ""


def without_unit(cells: Sequence[str], decimal: str) -> np.ndarray | None:
    """The numbers, if every filled cell is a number followed by one and the same unit."""
    found = {cell: _WITH_UNIT.fullmatch(cell) for cell in set(cells) if level(cell)}
    if len({parts and parts[2] for parts in found.values()}) != 1 or not all(found.values()):
        return None
    values = {cell: number(parts[1], decimal) for cell, parts in found.items() if parts}
    return None if None in values.values() else np.array([values.get(cell, np.nan) for cell in cells])


def codes(cells: Sequence[str]) -> np.ndarray:
    """A number per distinct cell, in order of appearance. Each blank cell stands alone."""
    seen: dict[object, int] = {}
    return np.array([seen.setdefault(cell or object(), len(seen)) for cell in cells])


def positive_class(names: Sequence[str]) -> int:
    """Of two classes, the one that sounds like the finding and not like the control."""
    texts = [words_of(re.sub(r"\+$", " yes", re.sub("-1|[-−]$", " no", name))) for name in names]
    merits = [(not _CONTROL.search(text), bool(_CASE.search(text))) for text in texts]
    return 0 if len(names) == 2 and merits[0] > merits[1] else 1
