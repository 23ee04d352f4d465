"""The data in an .rds or .RData file, as matrices, data frames and vectors.

rdata parses the file. Its objects are converted one by one, since converting the whole would lose the names of
vectors and columns that share a name, and would fail on a model or a function that nobody asked for.
"""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from ....errors import HalflabelError
from ...receipt import Receipt, some
from ..files import File, damage_reported
from .annotated import AnnotatedMatrix, dense

RObject: TypeAlias = AnnotatedMatrix | pd.DataFrame | pd.Series

MAGIC = re.compile(rb"(RD[AX][23]\n)?(X\n\0\0\0[\2\3]|A\r?\n[23]\r?\n\d{6}\r?\n)")
_VECTORS = ("LGL", "INT", "REAL", "STR")
_REMEDY = "In R, save the matrix of measurements and the data frame of samples with saveRDS, and open the two together."
_MAX_LIST = 200  # items; a longer list is data of another kind, such as gene sets


def _factor(codes: np.ndarray, attributes: Any) -> pd.Categorical:
    return pd.Categorical(np.array([None, *attributes["levels"]], dtype=object)[np.ma.filled(codes, 0)])


def _converted(node: Any) -> Any:
    from rdata import conversion

    constructors = {
        **conversion.DEFAULT_CLASS_MAP,
        "factor": _factor,
        "ordered": _factor,
        "Date": lambda days, _: pd.to_datetime(dense(days), unit="D").strftime("%Y-%m-%d"),
        "POSIXct": lambda seconds, _: pd.to_datetime(dense(seconds), unit="s"),
        "integer64": lambda bits, _: np.ma.masked_equal(np.asarray(bits).view(np.int64), -(2**63)),
    }
    return conversion.convert(node, constructors, default_encoding="utf-8")


def _tagged(node: Any) -> dict[str, Any]:
    """The items of a pair list, such as an object's attributes or slots."""
    items = {}
    while node is not None and node.info.type.name == "LIST":
        items[str(_converted(node.tag))] = node.value[0]
        node = node.value[1]
    return items


def _attribute(node: Any, name: str) -> Any:
    found = _tagged(node.attributes).get(name)
    return None if found is None else _converted(found)


def _vector(node: Any) -> pd.Series:
    if node.info.type.name == "VEC":  # a list column, with several terms in each cell
        return pd.Series([np.ravel(_converted(item)) for item in node.value], dtype=object)
    values = _converted(node)
    if np.ma.is_masked(values):
        return pd.Series(values.data.ravel("F")).convert_dtypes().mask(values.mask.ravel("F"))
    return pd.Series(values if isinstance(values, pd.Categorical) else np.asarray(values).ravel("F"))


def _columns(name: str, node: Any, length: int) -> Iterator[pd.Series]:
    """A data frame's column, or the several that a matrix or a data frame within it stands for."""
    if "row.names" in _tagged(node.attributes):
        yield from (column.reset_index(drop=True).rename(f"{name}.{inner}") for inner, column in _frame(node).items())
    elif len(cells := _vector(node)) == length:
        yield cells.rename(name)
    else:
        inner = _dimnames(node)[1]
        for j, column in enumerate(cells.to_numpy().reshape(-1, length)):
            yield pd.Series(column, name=f"{name}.{j + 1 if inner is None else inner[j]}")


def _frame(node: Any) -> pd.DataFrame:
    names = _attribute(node, "row.names")
    if np.ma.is_masked(names):  # (NA, -n) stands for 1 to n
        names = range(abs(names[1]))
    headings = _attribute(node, "names") if node.value else ()
    columns = [
        column for name, item in zip(headings, node.value, strict=True) for column in _columns(name, item, len(names))
    ]
    return pd.concat(columns, axis=1).set_axis(pd.Index(names)) if columns else pd.DataFrame(index=pd.Index(names))


def _dimnames(node: Any) -> list[Any]:
    slots = _tagged(node.attributes)
    both = slots.get("dimnames", slots.get("Dimnames"))
    return [None, None] if both is None else [_converted(names) for names in both.value]


def _matrix(node: Any) -> RObject:
    shape, (rows, columns) = _attribute(node, "dim"), _dimnames(node)
    if node.info.type.name == "STR":
        return pd.DataFrame(_converted(node).reshape(shape, order="F"), rows, columns)
    return AnnotatedMatrix.named(np.ma.reshape(node.value, shape, order="F"), rows, columns)


def _matrix_object(node: Any) -> AnnotatedMatrix:
    """A general matrix of the package Matrix: dense, as triplets, or compressed by columns or rows."""
    slots = {name: _converted(slot) for name, slot in _tagged(node.attributes).items() if name in {*"ijpx", "Dim"}}
    values, shape = dense(slots["x"]), tuple(slots["Dim"].tolist())
    if not slots.keys() & {"i", "j"}:
        return AnnotatedMatrix.named(values.reshape(shape, order="F"), *_dimnames(node))
    if "p" not in slots:
        return AnnotatedMatrix.named(sparse.coo_array((values, (slots["i"], slots["j"])), shape), *_dimnames(node))
    layout, indices = (sparse.csc_array, slots["i"]) if "i" in slots else (sparse.csr_array, slots["j"])
    matrix = layout((values, indices, slots["p"]), shape)
    matrix.check_format()
    return AnnotatedMatrix.named(matrix, *_dimnames(node))


def _expression_set(node: Any) -> AnnotatedMatrix:
    slots = _tagged(node.attributes)
    assays = _converted(slots["assayData"])
    values = (getattr(assays, "frame", None) or assays)["exprs"]  # rdata keeps an unhashed environment in `frame`
    facts = [_frame(_tagged(slots[name].attributes)["data"]) for name in ("featureData", "phenoData")]
    return AnnotatedMatrix(values if isinstance(values, np.ndarray) else values.to_numpy(), *facts)


def _in_list(name: str, node: Any) -> Iterator[tuple[str, RObject | str]]:
    names = _attribute(node, "names")
    for position, item in enumerate(node.value):
        inner = position + 1 if names is None or not names[position] else names[position]
        yield from _found(f"{name}${inner}" if name else str(inner), item)


def _found(name: str, node: Any) -> Iterator[tuple[str, RObject | str]]:
    """Each value in the object, with its name. In place of a value that cannot be used stands its class."""
    kind, slots = node.info.type.name, _tagged(node.attributes)
    r_class = str(_converted(slots["class"])[0]) if "class" in slots else ""
    if kind == "VEC" and "row.names" in slots:
        yield name, _frame(node)
    elif kind == "VEC" and len(node.value) <= _MAX_LIST:
        yield from _in_list(name, node)
    elif kind in _VECTORS and "dim" not in slots:
        cells = _vector(node)
        yield name, cells.set_axis(_converted(slots["names"])) if "names" in slots else cells
    elif kind in _VECTORS and len(_converted(slots["dim"])) == 2:
        yield name, _matrix(node)
    elif re.fullmatch("[dl]g[CRTe]Matrix", r_class):
        yield name, _matrix_object(node)
    elif r_class in ("ExpressionSet", "MSnSet"):
        yield name, _expression_set(node)
    else:
        yield name, r_class or {"VEC": "long list", "CLO": "function"}.get(kind, "object of another kind")


def objects(file: File, receipt: Receipt | None = None) -> dict[str, RObject]:
    """By name, as R would have it: `study$x` for an item of a list. An .rds file's object is named like the file."""
    from rdata import parser

    with damage_reported(file.name, "an R data file"):
        workspace = file.head.startswith(b"RD")
        try:
            top = parser.parse_data(file.data, extension=".rda" if workspace else ".rds").object
        except NotImplementedError as error:
            raise HalflabelError(f"{file.name} holds something that is not read here ({error}). {_REMEDY}") from error
        named = _tagged(top) if workspace else {file.name.rsplit(".", 1)[0]: top}
        found = dict(item for name, node in named.items() for item in _found(name, node))
    usable = {name: value for name, value in found.items() if not isinstance(value, str)}
    others = some(f"{name} ({kind})" for name, kind in found.items() if isinstance(kind, str))
    if not usable:
        raise HalflabelError(
            f"{file.name} holds {others or 'nothing'}, but no data frame, matrix, ExpressionSet or MSnSet. {_REMEDY}"
        )
    if others and receipt:
        receipt.say(f"{file.name} also holds what is not read here: {others}.")
    return usable
