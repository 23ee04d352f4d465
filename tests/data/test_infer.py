"""Each guess on a tiny table: a case that it must find, and one that it must leave alone."""

import dataclasses

import numpy as np
import pytest
from pydantic import TypeAdapter

from engine import load_like
from engine.data.cells.numbers import GAP
from engine.data.formats.grid import Row, table_of
from engine.data.formats.table import matrix_table
from engine.data.infer import coding, features, groups, keys, targets, transforms
from engine.data.infer.evidence import FAIR, HINT, STRONG, WEAK, Evidence, resolve
from engine.data.infer.shape import joins, layout, orientation, quantities
from engine.data.recipe import SCALES, FeatureColumns, Join, Keys, Labels, LongForm, Recipe
from engine.data.roles import AmbiguousInput, Question, Roles

from .study import COUNTS, as_bytes, matrix, opened, sheet, table, with_column

NAMES = "s1 s2 s3 s4 s5 s6"
CLASSES = "a b a b a b"
VALUES = "1.5 0.2 3.1 4.4 2.6 0.9"
WORDS = "ka lo mi nu ra te"
FLAGS = "0 1 1 0 1 0"
NONE = Roles()


def tiny(**columns):
    """Cells are separated by spaces, and _ is a blank one."""
    rows = zip(*(cells.split() for cells in columns.values()), strict=True)
    return table_of("t", list(columns), [Row(2, GAP.join(cell.strip("_") for cell in row)) for row in rows])


def times(cells, each):
    return " ".join(cell for cell in cells.split() for _ in range(each))


def test_evidence_adds_up_and_a_tie_or_a_weak_winner_is_a_question():
    def ask(tied):
        return Question("Which?", "sheet", {name: name for name in tied})

    evidence = [
        Evidence("a", WEAK, "minor"),
        Evidence("b", STRONG),
        Evidence("a", STRONG, "major"),
        Evidence("c", -FAIR),
    ]
    assert resolve(evidence, "", FAIR, ask) == Evidence("a", WEAK + STRONG, "major")
    with pytest.raises(AmbiguousInput, match=r"Which\? \(--sheet a or --sheet b\)"):
        resolve([*evidence, Evidence("b", HINT)], "", FAIR, ask)
    with pytest.raises(AmbiguousInput):
        resolve(evidence[:1], "", FAIR, ask)
    assert (
        resolve(evidence[:1], "default", FAIR).value == resolve(evidence[3:], "default", HINT, ask).value == "default"
    )


def or_asked(function, *arguments):
    try:
        return function(*arguments).value
    except AmbiguousInput:
        return "asked"


def test_id():
    assert keys.guess_id(tiny(x=VALUES, who=NAMES)) == "who"
    assert keys.guess_id(tiny(patient="11 15 12 19 13 17", x=VALUES)) == "patient"
    assert keys.guess_id(tiny(protein=VALUES, kind=CLASSES, run=CLASSES)) == ""


def test_bag():
    assert keys.guess_bag(tiny(bag=CLASSES, x=VALUES)) == "bag"
    assert keys.guess_bag(tiny(bag=NAMES, x=VALUES)) == ""


def test_pair():
    partners = "s2 s3 s4 s5 s6 s1"
    assert keys.guess_pair(tiny(protein_a=NAMES, protein_b=partners)) == ["protein_a", "protein_b"]
    assert keys.guess_pair(tiny(x=VALUES, u=NAMES, v=partners), {"s1", "s2"}) == ["u", "v"]
    assert keys.guess_pair(tiny(allele_a=CLASSES, allele_b=CLASSES)) == []


def test_the_users_keys_win():
    assert keys.choose_keys(tiny(bag=CLASSES, who=NAMES, x=VALUES), Roles(bag="", id="x")) == Keys(id="x")


def test_long_form():
    long = {"sample": times("s1 s2 s3", 2), "gene": CLASSES, "Ct": VALUES}
    assert layout.guess_long_form(tiny(**long), NONE) == LongForm("sample", "gene", "Ct")
    twice = {name: f"{cells} {cells}" for name, cells in long.items()}
    assert layout.guess_long_form(tiny(**twice, day=times("0 7", 6)), NONE).occasions == ("day",)
    assert layout.guess_long_form(tiny(sample=NAMES, gene=CLASSES, Ct=VALUES), NONE) is None
    foreign = tiny(Tier=times("s1 s2 s3", 2), Wert=VALUES, Stoff=CLASSES)
    assert layout.guess_long_form(foreign, Roles(long="Stoff")) == LongForm("Tier", "Stoff", "Wert")


@pytest.mark.parametrize(
    ("columns", "way"),
    [
        ({"who": NAMES, "label": CLASSES, "x": VALUES}, "rows"),
        ({"sample": NAMES, "x": VALUES}, "rows"),
        ({"gene": WORDS, "S1": VALUES, "S2": VALUES, "biotype": CLASSES}, "columns"),
        ({"gene": WORDS, "liver": VALUES, "brain": VALUES}, "asked"),
        ({"gene": WORDS, "x": VALUES, "y": VALUES, "family": CLASSES}, "rows"),
        ({"who": WORDS, "x": VALUES, "z": VALUES}, "asked"),
    ],
)
def test_way_round(columns, way):
    assert or_asked(orientation.choose_orientation, tiny(**columns), [], NONE) == way


def test_a_sheet_settles_the_way_round():
    listed = tiny(name="liver brain", kind="a b")
    assert (
        orientation.choose_orientation(tiny(who=WORDS, liver=VALUES, brain=VALUES), [listed], NONE).value == "columns"
    )


def test_units_rows():
    assert layout.units_rows(tiny(sample="_ _ a b c", x="mg _ 1 2 3", y="ml _ 4 5 6")) == 2
    assert not layout.units_rows(tiny(sample="d a b c", x="n.d. 1 2 3", y="7 4 5 6"))


def test_columns_that_are_no_samples():
    genes = tiny(gene=NAMES, length=VALUES, A1=VALUES, A2=VALUES, A1_norm=VALUES, A2_norm=VALUES)
    found = quantities.not_samples(genes, [])
    assert found == {"gene": "annotation", "length": "annotation", "A1_norm": "derived", "A2_norm": "derived"}
    assert quantities.not_samples(tiny(A1=VALUES, A2=VALUES, A1_relapse=VALUES, A2_relapse=VALUES), []) == {}


def test_quantities():
    columns = ["S1 height", "S1 area", "S2 height", "S2 area"]
    assert quantities.quantities(columns, ["S1", "S2"]) == [["S1 area", "S2 area"], ["S1 height", "S2 height"]]
    assert quantities.quantities(["S1_rep1", "S1_rep2", "S2_rep1", "S2_rep2"], ["S1", "S2"]) == []


def test_key_of_a_sheet():
    assert joins.best_key(NAMES.upper().split(), tiny(kind=CLASSES, name=NAMES))[0] == 1
    classes = tiny(name=NAMES, kind=times("ctrl drug", 3))
    assert joins.best_key(["ctrl_1", "ctrl_2", "drug_1", "drug_2"], classes)[1] == {}


def test_a_spare_sheet_is_joined_only_if_it_fits_and_labels_are_lacking():
    spare = [tiny(term="u v w", meaning="a b c"), tiny(name=NAMES, kind=CLASSES)]
    assert joins.choose_joins(tiny(who=NAMES, x=VALUES), Keys("who"), [], spare, NONE) == (Join(1, 0),)
    assert joins.choose_joins(tiny(who=NAMES, label=CLASSES), Keys("who"), [], spare, NONE) == ()


PROSE = "p;q;r p;q;s p;t u;v w;x y;z"
OTHER = "a a a b b b"


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"tissue": OTHER, "diagnosis": CLASSES}, ("diagnosis",)),
        ({"location": OTHER, "markers": CLASSES}, ("markers",)),
        ({"outcome": VALUES, "batch_group": CLASSES}, ()),
        ({"befund": CLASSES}, ("befund",)),
        ({"befund": CLASSES, "ort": OTHER}, "asked"),
        ({"befund": CLASSES, "finding": "p q p q p q"}, ("befund",)),
        ({"sex": CLASSES, "run": CLASSES, "members": PROSE, "description": PROSE}, ()),
        ({"diagnosis": OTHER, "stage": "_ _ _ I II I"}, ("diagnosis",)),
    ],
)
def test_labels(columns, found):
    assert or_asked(targets.choose_targets, tiny(x=VALUES, **columns), Keys(), NONE) == found


def test_binary_block():
    assert targets.binary_block(tiny(x=VALUES, u=FLAGS, v=FLAGS)) == ["u", "v"]
    assert targets.binary_block(tiny(u=FLAGS, v=FLAGS, w=FLAGS)) == []


def test_interaction():
    assert targets.guess_interaction(tiny(method=CLASSES, y2h=FLAGS)) == ("y2h",)
    assert targets.guess_interaction(tiny(method=CLASSES, score=VALUES)) == ()


def test_other_labels():
    both = tiny(label=CLASSES, class_code="0 1 0 1 0 1", status=FLAGS)
    assert targets.other_labels(both, ["label"], {"label"}) == ["class_code"]


@pytest.mark.parametrize(
    ("cells", "form", "minus_one", "unlabelled"),
    [
        (CLASSES, "classes", None, ()),
        ("a;b a b;c c a;c b", "terms", None, ()),
        ("0 1 -1 0 1 -1", "classes", "unknown", ()),
        ("1 -1 1 -1 1 -1", "classes", "class", ()),
        ("0 1 999 0 1 0", "classes", None, ("999",)),
        ("250 999 250 999 410 410", "classes", None, ()),
    ],
)
def test_label_coding(cells, form, minus_one, unlabelled):
    found = coding.label_coding(tiny(y=cells), ("y",), NONE)
    assert (found.form, found.minus_one, found.unlabelled) == (form, minus_one, unlabelled)


@pytest.mark.parametrize(
    ("u", "v", "minus_one", "absent"),
    [
        ("1 0 1", "0 1 _", None, None),
        ("1 _ 1", "_ 1 _", None, "no"),
        ("1 -1 1", "-1 1 1", "class", None),
        ("1 0 -1", "0 1 -1", "unknown", None),
    ],
)
def test_flag_coding(u, v, minus_one, absent):
    found = coding.flag_coding(tiny(u=u, v=v), ("u", "v"), NONE)
    assert (found.minus_one, found.absent) == (minus_one, absent)


def test_blanks():
    ids, labels = ["s1", "s2", "s3", "s4", "QC_1", "s6"], Labels(("y",))
    assert coding.guess_blanks(tiny(y="a b a blank _ _"), ids, labels) == (3, 4)
    assert coding.guess_blanks(tiny(y="a blank a blank a a"), ids, labels) == ()


def group_of(derived=(), **columns):
    found = dataclasses.replace(tiny(**columns), derived={name: cells.split() for name, cells in dict(derived).items()})
    return groups.choose_group(found, Keys(), Labels(("y",)), NONE).value


def test_groups():
    assert group_of(y=CLASSES, donor="p q r s p q") == "donor"
    assert group_of(y=CLASSES, donor=NAMES, colour="p q r s p q") == ""
    assert group_of(y=times("a b", 6), cage=times(NAMES, 2)) == "cage"
    assert group_of(y=times("a b", 6), subtype=times(NAMES, 2), colour=f"{NAMES} {NAMES}") == ""
    assert group_of({"name_stem": times(NAMES, 15)}, y=times(CLASSES, 15)) == "name_stem"
    assert group_of({"name_stem": times(NAMES, 15)}, y="a b " * 45) == ""  # the wells of six plates


def test_batch():
    assert groups.choose_batch(tiny(plate=CLASSES, Batch=FLAGS), Keys(), Labels(), NONE) == "Batch"
    assert groups.choose_batch(tiny(run=NAMES, tumour_site=CLASSES, batch=times("a", 6)), Keys(), Labels(), NONE) == ""


def test_sample_annotation():
    rows = tiny(n="1 2 3 4 5 6", run_order="9 3 7 1 4 8", age="61 47 55 70 38 52", fold=VALUES, GC=FLAGS)
    assert features.sample_annotation(rows, set()) == ["n", "run_order"]


def test_gap_marks():
    gappy = "1.5 <LOD 3.1 4.4 2.6 0.9"
    assert features.gap_marks(tiny(x=gappy, y=gappy, z=gappy)) == {"<lod"}
    assert features.gap_marks(tiny(x=gappy, u=CLASSES, v=CLASSES, w=CLASSES)) == set()


@pytest.mark.parametrize(
    ("cells", "reading"),
    [(CLASSES, "categories"), ("1mg 2mg 3mg 5mg 8mg 9mg", "unit"), ("1.5 oops 3 4 2 9", "numbers"), (NAMES, "text")],
)
def test_reading_of_text(cells, reading):
    assert features.reading_of(tiny(x=cells), "x", set()) == reading


def test_text_is_annotation_only_in_a_table_of_measurements():
    assert features.choose_features(tiny(x=VALUES, y=VALUES, u=CLASSES), Recipe(), NONE).columns == ("x", "y")
    assert features.choose_features(tiny(x=VALUES, u=CLASSES, v=CLASSES), Recipe(), NONE).columns == ("x", "u", "v")


def test_missing_codes():
    assert features.missing_codes(tiny(x="1 -999 3", y="-4 2 9999"), ["x", "y"]) == (-999, 9999)
    assert features.missing_codes(tiny(x="1 -99 -80", y="4000 2 9999"), ["x", "y"]) == ()


def test_scale(rng):
    def scale(values, names):
        steps = transforms.choose_transform(matrix_table("t", values, names, {}), FeatureColumns(tuple(names))).steps
        return next((step for step in steps if step in SCALES), None)

    genes, skewed = [f"g{n}" for n in range(30)], rng.lognormal(3, 2, (20, 30))
    shares = np.where(skewed > 20, skewed, 0)
    assert scale(skewed.round(), genes) == "log-cpm"
    assert scale(skewed, genes) == "log"
    assert scale((skewed * 1e5).round(), genes) == "log"  # LFQ intensities are whole numbers too
    assert scale(skewed.round(), [f"OTU_{n}" for n in range(30)]) == "clr"
    assert scale(shares / shares.sum(axis=1, keepdims=True), genes) == "clr"
    assert scale(skewed[:, :3] - 50, ["FSC-A", "CD4", "CD8"]) == "arcsinh"
    assert scale(np.log2(1 + skewed), genes) is None
    assert scale(rng.normal(1, 0.1, (20, 30)) * np.logspace(-2, 3, 30), genes) is None  # other units
    assert scale(rng.normal(120, 15, (20, 30)).round(), genes) is None  # blood pressures
    wide = [f"g{n}" for n in range(90)]
    assert scale(rng.integers(3, size=(20, 90)) * 1.0, wide) is None  # genotypes
    assert scale(rng.poisson(rng.lognormal(0, 1.2, 90), (20, 90)) * 1.0, wide) == "log-cpm"  # shallow counts


def test_a_recipe_survives_json():
    adapter = TypeAdapter(Recipe)
    for data in (
        opened(matrix(values=COUNTS), sheet(), transform="clr"),
        opened(with_column(table(), "u", "xy"), keep="u"),
    ):
        assert adapter.validate_json(adapter.dump_json(data.recipe)) == data.recipe


def test_a_data_set_without_a_recipe_still_reads_a_second_file():
    rows = with_column(table(values=COUNTS), "u", "xy")
    first = opened(rows, keep="u", transform="log-cpm")
    new = load_like(dataclasses.replace(first, recipe=None), ("new.csv", as_bytes(rows)))
    assert new.fingerprint == first.fingerprint
