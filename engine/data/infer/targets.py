"""Which columns hold the labels."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

import numpy as np

from ..cells import headings
from ..cells.levels import as_list, class_of_each, is_flag, level, levels, positive_class, term_marks
from ..cells.names import words_of
from ..cells.numbers import GAP
from ..formats.table import Table
from ..receipt import count, some
from ..recipe import Keys, Names
from ..roles import Question, Roles
from .columns import MOST_CODES, MOST_TEXT_COLUMNS, MOSTLY_BLANK, SOME_BLANK, Column, facts, outer_names, top_rows
from .evidence import CERTAIN, FAIR, HINT, STRONG, WEAK, Evidence, gathered, resolve, weighed

MOST_UNNAMED_CLASSES = 100
MOST_ANSWERS = 6
# What `predict` writes, under one prefix or none.
_STATUSES = {"confident", "ambiguous", "unfamiliar"}
_OURS = r"(known|predicted|confidence|final|runner_up|status|candidates|unfamiliarity|score)(:.*)?"


def _holds_terms(column: Column) -> bool:
    """Descriptions and lists of IDs have semicolons too, but most of their parts occur only once."""
    if column.among_features or headings.is_prose(column.name) or not (marks := term_marks(column.cells)):
        return False
    uses = Counter(term.strip() for cell in column.cells for term in re.split(f"[{marks}{GAP}]", as_list(cell)) if term)
    return column.named or 3 * len(uses) < uses.total()


def holds_labels(column: Column) -> bool:
    """Whether it has a few recurring values, or lists of terms."""
    if not column.recurs:
        listed = any(re.search(f"[;|{GAP}]|, ?[^\\d]|: ?\\d", cell) for cell in column.cells[:50])
        return listed and _holds_terms(column)
    named, kinds = column.named, len(column.sizes)
    most = column.sizes.total() / 2 if named else min(column.sizes.total() / 2, MOST_UNNAMED_CLASSES)
    # So far, a class may have one sample. Without a telling heading, some class must have more.
    begun = column.blank >= MOSTLY_BLANK and kinds <= MOST_CODES and (named or 1 < kinds < column.sizes.total())
    return begun or (1 if headings.names_labels(column.name) else 2) <= kinds <= max(2, most) or _holds_terms(column)


def our_columns(table: Table) -> set[str]:
    """The answers of an earlier prediction, known by the words in their column of statuses."""
    names, found = outer_names(table), set[str]()
    for name in names:
        status = re.fullmatch(r"(halflabel\d*_|)status(:.*)?", name)
        if status and _STATUSES.intersection(table.cells(name)):
            found.update(other for other in names if re.fullmatch(status[1] + _OURS, other))
    return found


def recurring_values(column: Column) -> Evidence | None:
    """Words that recur are classes. Numbers may be measurements, unless they are the only codes around."""
    if not column.sizes:
        return Evidence((column.name,), FAIR, "it is still blank")
    reason = f"its {count(len(column.sizes), 'value')} recur"
    if not column.numeric or (column.stands_out and column.blank >= SOME_BLANK):
        return Evidence((column.name,), FAIR, reason)
    if headings.names_labels(column.name) or (not column.among_features and len(column.sizes) == 2):
        return Evidence((column.name,), WEAK, reason)
    return Evidence((column.name,), HINT, reason) if column.stands_out or not column.among_features else None


def partly_filled(column: Column) -> Evidence | None:
    """A few named samples among many blanks is what a user wants completed."""
    table = column.table
    in_the_table = column.name not in table.about
    measured = column.name in table.hints.categories or 2 * len(table.text_columns) > max(len(table.names), 12)
    if len(column.sizes) < 2 or column.blank < SOME_BLANK or (in_the_table and measured):
        return None
    if column.among_features and not (column.stands_out or headings.names_labels(column.name)):
        return None
    filled = f"{column.sizes.total():,} of its {len(column.cells):,} cells"
    like_remarks = not column.named and len(column.sizes) > column.sizes.total() / 2
    strength = WEAK if like_remarks else STRONG if column.blank >= MOSTLY_BLANK else FAIR
    return Evidence((column.name,), strength, f"{filled} name a class, and the rest are yet to be named")


def named_like_classes(column: Column) -> Evidence | None:
    """Each of these counts: `class` is all three, `diagnosis` the last two, and `tissue` only the last."""
    name = column.name
    if column.among_features and " " in words_of(name) and not (column.stands_out or headings.names_labels(name)):
        return None  # as in ER status
    tiers = headings.means_labels(name) + headings.names_labels(name) + headings.names_classes(name)
    return Evidence((name,), WEAK * tiers, "of its name") if tiers else None


def ontology_terms(column: Column) -> Evidence | None:
    cells = [cell for cell in column.cells[:200] if cell]
    found = cells and all(re.match(r"(GO|HP|MP):\d{7}", cell) for cell in cells)
    return Evidence((column.name,), STRONG, "it holds ontology terms") if found else None


def placed_by_custom(column: Column) -> Evidence | None:
    table = column.table
    if column.name == table.hints.likely_target:
        return Evidence((column.name,), STRONG, "it stands where such files put their labels")
    bare = not table.has_header or len(table.text_columns) > MOST_TEXT_COLUMNS
    return Evidence((column.name,), WEAK, "it comes last") if bare and column.name == table.names[-1] else None


def many_small_parts(column: Column) -> Evidence | None:
    """Patients and cages have a few samples each, and classes have many."""
    kinds = len(column.sizes)
    many = kinds > max(6, np.sqrt(column.sizes.total())) and column.blank < SOME_BLANK
    doubted = not column.named or (column.many_and_small and not headings.names_labels(column.name))
    return Evidence((column.name,), -WEAK) if many and doubted else None


def named_like_covariates(column: Column) -> Evidence | None:
    """Sex, batches, remarks and coordinates are seldom what is to be predicted, and earlier results never."""
    name, table = column.name, column.table
    coordinate = name.lower() == "y" and len(column.sizes) > 2 and (table.find("x") or table.find("X"))
    nuisance = headings.names_nuisance(name) or headings.names_batches(name) or headings.names_quality(name)
    if coordinate or headings.names_predictions(name) or (nuisance and not headings.names_labels(name)):
        return Evidence((name,), -CERTAIN)
    if headings.annotates_genes(name) and not headings.names_classes(name) and not ontology_terms(column):
        return Evidence((name,), -CERTAIN)
    return Evidence((name,), -FAIR) if headings.names_bookkeeping(name) else None


RULES = (
    recurring_values,
    partly_filled,
    named_like_classes,
    ontology_terms,
    placed_by_custom,
    many_small_parts,
    named_like_covariates,
)


def _details_of_one_class(columns: Sequence[Column]) -> Iterator[Evidence]:
    """A stage is blank for the healthy and filled for the rest. Those blanks are not waiting for a label."""
    full = [column for column in columns if column.blank < SOME_BLANK][:MOST_TEXT_COLUMNS]
    for column in columns:
        if found := partly_filled(column):
            for other in full:
                met = {(theirs, bool(ours)) for ours, theirs in zip(column.keys, other.keys, strict=True) if theirs}
                if len(met) == len(other.sizes) > 1:
                    yield Evidence(found.value, -found.strength)
                    break


def _copies(ranked: Sequence[Evidence], columns: dict[str, Column]) -> Iterator[Evidence]:
    """The same classes under other names, such as their codes, are no rival."""
    seen = set()
    for item in ranked:
        numbers = {"": 0}
        parts = tuple(numbers.setdefault(key, len(numbers)) for key in columns[item.value[0]].keys)
        if parts in seen:
            yield Evidence(item.value, -CERTAIN)
        seen.add(parts)


def binary_block(table: Table, taken: Container[str] = ()) -> list[str]:
    """The 0/1 columns at one end of a table whose other columns are measurements."""
    top = top_rows(table)
    binary = (np.isin(top, (-1, 0, 1)) | (np.isnan(top) & ~table.words[: len(top)])).all(axis=0)
    has_yes = (top == 1).any(axis=0)
    if not table.samples:
        for j in np.flatnonzero(table.textual)[:200]:
            binary[j] = has_yes[j] = is_flag(table.column(j))
    free = [j for j, name in enumerate(table.names) if name not in taken and (binary[j] or not table.textual[j])]
    for order in (free[::-1], free):
        size = next((index for index, j in enumerate(order) if not binary[j]), 0)
        block = sorted(j for j in order[:size] if not headings.names_nuisance(table.names[j]))
        rest = order[size:]
        if table.samples:  # a rare gene's counts are 0 and 1 too
            stands_out = not binary[rest].any() and np.nanmax(np.append(np.modf(top[:, rest[:50]])[0], 0)) > 0
        else:
            stands_out = binary[rest].mean() < 0.1 if rest else False
        if has_yes[block].any() and stands_out:
            return [table.names[j] for j in block if has_yes[j] or not np.isnan(top[:, j]).all()]
    return []


def several_flags(table: Table, columns: Sequence[Column], taken: Container[str]) -> Evidence | None:
    """Columns of yes and no that belong together are a label each."""
    flags = [c.name for c in columns if len(set(c.cells)) < MOST_CODES and is_flag(c.cells)]
    named = list(filter(headings.names_labels, flags))
    numbered = [name for name in flags if re.fullmatch(r"(?i)(label|class|target|y)[ _.]?\d+", name)]
    kinds = [name for name in flags if headings.names_classes(name)]
    one_prefix = len({words_of(name).split()[0] for name in kinds}) == 1  # such as GO:0006412 and GO:0006281
    listed = [name for name in table.about if name not in taken and not headings.names_nuisance(name)]
    block = [] if table.about else binary_block(table, taken)
    if len(numbered) > 1 or len(named) > 1:
        return Evidence(tuple(numbered if len(numbered) > 1 else named), 2 * STRONG, "of their names")
    if set(named) & {*block, *listed}:
        return None
    for found in (block, listed if set(listed) <= set(flags) else [], kinds if one_prefix else []):
        if len(found) > 1:
            return Evidence(tuple(found), STRONG, "they hold only yes and no")
    return Evidence(tuple(block), HINT, "it holds only yes and no") if block else None


def label_evidence(table: Table, taken: Iterable[str] = ()) -> list[Evidence]:
    taken = {*taken, *our_columns(table)}
    if marked := tuple(name for name in table.headings if headings.marks_label(name) and name not in taken):
        return [Evidence(marked, CERTAIN, "of their names")]
    last = table.names[-1]
    columns = [c for c in facts(table, taken) if not c.among_features or c.stands_out or c.name == last or c.named]
    block = several_flags(table, columns, taken)
    members = block.value if block and len(block.value) > 1 else ()
    single = {c.name: c for c in columns if c.name not in members and holds_labels(c)}
    evidence = [item for column in single.values() for item in gathered(RULES, column)]
    evidence += _details_of_one_class(list(single.values()))
    return [*evidence, *_copies(weighed(evidence), single), *([block] if block else [])]


def guess_interaction(table: Table, taken: Container[str] = ()) -> Names:
    """The column that says which pairs interact. Others, such as the kind of experiment, are no labels."""
    free = [name for name in (*table.about, *table.names[:50]) if name not in taken]
    for name in sorted(free, key=lambda name: not headings.names_labels(name)):
        cells = table.cells(name)
        kinds = sorted(set(levels(cells)) - {""})
        flagged = len(kinds) > 1 and is_flag(cells)
        worded = len(kinds) == 2 and not kinds[1].isdecimal() and any(positive_class(["", k]) == 0 for k in kinds)
        if flagged or worded or (headings.names_labels(name) and holds_labels(Column(table, name))):
            return (name,)
    return ()


def choose_targets(
    table: Table, keys: Keys, roles: Roles, from_proteins: bool = False, features: Iterable[str] = ()
) -> Evidence:
    said = table.hints.target if roles.target is None else roles.target
    if said is not None:
        return Evidence(tuple(dict.fromkeys(table.require(name, "--target") for name in said)), CERTAIN)
    taken = {*keys.columns, roles.group or "", roles.batch or "", *features}
    taken |= table.find_all([*roles.ignore, *roles.keep])
    if from_proteins and keys.pair:
        return Evidence(guess_interaction(table, taken), FAIR, "it says yes or no to each pair")
    evidence = label_evidence(table, taken)
    if (prefixes := table.derived.get(headings.NAME_PREFIX)) and prefixes == table.sample_names(keys.id):
        evidence.append(Evidence((headings.NAME_PREFIX,), FAIR, "classes stand in place of the samples' names"))

    def describe(names: Names) -> str:
        values = some(filter(level, dict.fromkeys(table.cells(names[0]))), 3) or "still blank"
        return some(names, 3) if len(names) > 1 else f"{names[0]} ({values})"

    def ask(tied: list[Names]) -> Question:
        answers = {describe(names): list(names) for names in tied[:MOST_ANSWERS]}
        if len(answers) == 1:
            text = f"Does {next(iter(answers))} hold the labels? Little in {table.file} tells."
            return Question(text, "target", answers | {"There are no labels yet": []})
        return Question(f"Which labels are to be predicted? They could be {' or '.join(answers)}.", "target", answers)

    return resolve(evidence, (), WEAK, ask)


def other_labels(table: Table, targets: Sequence[str], taken: Container[str] = ()) -> list[str]:
    """Labels that are not the chosen ones: marked as such, begun or still blank, or the class under another name."""
    found = [name for name in table.names if headings.marks_label(name) and name not in taken]
    classes = levels(table.cells(targets[0])) if len(targets) == 1 else None
    for column in facts(table, taken):
        if column.name in table.positions and (column.stands_out or column.named) and column.recurs:
            begun = column.among_features and column.blank >= MOSTLY_BLANK
            if begun or (classes and column.named and len({*class_of_each(column.cells, classes, 3).values()}) > 1):
                found.append(column.name)
    return list(dict.fromkeys(found))
