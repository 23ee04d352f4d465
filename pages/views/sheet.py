"""The corner of the user's file as it is, coloured by role. Picking a row or a column gives it another."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from engine.data.receipt import Corner, Receipt

Overrides = dict[str, Any]

# From the outside in. When one of these changes, the table has other columns, so all that follows it is void.
_LAYOUT = ("test", "encoding", "object", "sheet", "separator", "skip", "header_line", "samples_in", "long")
_UNTOUCHED = ("decimal", "transform", "layer", "descriptors", "model", "identity", "join")
_SINGLE = ("id", "group", "batch", "bag")
_LONGEST_CELL = 60
TITLES = {
    "header": "Header",
    "id": "IDs",
    "target": "Labels",
    "group": "Group",
    "batch": "Batch",
    "bag": "Bag",
    "keep": "Measurements",
    "ignore": "Set aside",
}
_OFFERS = {
    "header": "The header",
    "id": "The IDs",
    "target": "The labels",
    "more": "One more label",
    "group": "The group, such as a patient",
    "batch": "The batch",
    "bag": "The bag",
    "keep": "A measurement",
    "from": "The first measurement",
    "to": "The last measurement",
    "long": "What was measured in each row",
    "ignore": "To be set aside",
    "skip": "To be set aside",
}


def _value(receipt: Receipt, role: str, default: Any = "") -> Any:
    return receipt.choices[role].value if role in receipt.choices else receipt.roles.get(role, default)


def with_role(receipt: Receipt, role: str, value: Any) -> Overrides:
    """The user's roles after one of them is set."""
    roles = dict(receipt.roles)
    if role in _LAYOUT and role != "skip" and value != _value(receipt, role):
        valid = (*_LAYOUT[: _LAYOUT.index(role)], *_UNTOUCHED)
        roles = {name: old for name, old in roles.items() if name in valid}
    if role == "transform" and "layer" in receipt.choices:  # or the matrix would change along with it
        roles["layer"] = _value(receipt, "layer")
    return roles | {role: value}


def _transposed(receipt: Receipt) -> bool:
    """Whether the samples are the columns of the corner."""
    return receipt.transposed or (receipt.roles.get("samples_in") == "columns" and "target" not in receipt.choices)


def role_of(receipt: Receipt, name: str) -> str:
    """What a column or row is used as, or nothing if reading stopped before that was settled."""
    if name in _value(receipt, "target", ()):
        return "target"
    for role in _SINGLE:
        if name == _value(receipt, role):
            return role
    if name in _value(receipt, "pair", ()) or name == _value(receipt, "long"):
        return "id"
    if name in receipt.roles.get("ignore", ()):
        return "ignore"
    return "keep" if name in receipt.measured else "ignore" if "transform" in receipt.choices else ""


def _released(receipt: Receipt, roles: Overrides, name: str) -> Overrides:
    """Without whatever role the name had."""
    roles = roles | {role: "" for role in _SINGLE if _value(receipt, role) == name}
    for role in ("target", "ignore", "keep"):
        if name in roles.get(role, ()) and not roles.setdefault(
            role, [other for other in roles.pop(role) if other != name]
        ):
            del roles[role]
    return roles


def _ends(receipt: Receipt, corner: Corner) -> dict[str, str]:
    """The places of the first and the last measurement, as the pattern FIRST:LAST counts them."""
    first, _, last = "".join(receipt.roles.get("features", ())[:1]).partition(":")
    return {"from": first, "to": last} if first.isdecimal() else {"from": "1", "to": str(max(corner.columns) + 1)}


def _key_column(receipt: Receipt, corner: Corner) -> int:
    """Among the columns that are shown, the one that names the rows."""
    names = list(corner.columns.values())
    return names.index(_value(receipt, "id")) if _value(receipt, "id") in filter(None, names) else 0


def _row_name(receipt: Receipt, corner: Corner, line: int) -> str:
    name = corner.row_names.get(line, "")
    return name and ((line > corner.header and corner.rows[line][_key_column(receipt, corner)]) or name)


def pointed(receipt: Receipt, corner: Corner, side: str, place: int, role: str) -> Overrides:
    """The user's roles after they said what a column (by its place) or a row (by its line) is."""
    if role == "header":
        return with_role(receipt, "header_line", place)
    if role == "skip":
        return with_role(receipt, "skip", sorted({*receipt.roles.get("skip", ()), str(place)}, key=int))
    if role in ("from", "to"):
        return with_role(receipt, "features", ["{from}:{to}".format_map(_ends(receipt, corner) | {role: place + 1})])
    name = corner.columns[place] if side == "column" else _row_name(receipt, corner, place)
    roles, labels = dict(receipt.roles), [other for other in _value(receipt, "target", ()) if other != name]
    if corner.can_transpose and role not in ("id", "keep", "ignore"):  # labels in a row mean samples in columns
        roles = with_role(receipt, "samples_in", "rows" if side == "column" else "columns")
        labels = labels if (side == "row") == _transposed(receipt) else []
        if side == "row":
            roles["id"] = list(corner.columns.values())[_key_column(receipt, corner)]
    roles = _released(receipt, roles, name)
    if role == "target":  # the labels before must not become measurements
        aside = [other for other in labels if other not in roles.get("ignore", ())]
        return roles | {"target": [name]} | ({"ignore": [*roles.get("ignore", ()), *aside]} if aside else {})
    if role == "more":
        return roles | {"target": [*labels, name]}
    return roles | {role: [*roles.get(role, ()), name] if role in ("keep", "ignore") else name}


def _column(receipt: Receipt, corner: Corner, place: int, name: str) -> dict[str, Any]:
    offers = ["target", "more", "id", "group", "batch", "bag"]
    cells = {row[list(corner.columns).index(place)] for line, row in corner.rows.items() if line > corner.header}
    if not (cells <= {"", "0", "1", "-1"} and _value(receipt, "target", ())):
        offers.remove("more")
    if corner is not receipt.facts:
        offers = offers if corner.can_transpose or not _transposed(receipt) else []
        offers += ["keep", "from", "to", "ignore", *["long"] * (corner.can_transpose and len(corner.columns) < 12)]
    elif _transposed(receipt):
        offers = [offer for offer in offers if offer not in ("id", "bag")]
    role = role_of(receipt, name) if name else "id" if corner is receipt.facts else ""
    if _transposed(receipt) and corner is not receipt.facts and role in ("", "ignore") and "ignore" in receipt.choices:
        role = "keep" if name.rpartition(" #")[0] in receipt.measured else "ignore"
    return {"place": place, "name": name, "role": role, "offers": offers if name else []}


def _row(receipt: Receipt, corner: Corner, line: int) -> dict[str, Any]:
    name, offers = _row_name(receipt, corner, line), []
    if name and (corner.can_transpose or _transposed(receipt)) and corner is not receipt.facts:
        offers = [
            "target",
            "group",
            "batch",
            *(["keep", "ignore"] if _transposed(receipt) and line > corner.header else []),
        ]
    if corner.lines_are_real and line != corner.header:
        offers = ["header", *offers, *([] if "ignore" in offers else ["skip"])]
    role = "header" if line == corner.header else "" if corner is receipt.facts or not corner.row_names else "ignore"
    if name and corner is not receipt.facts:
        role = role_of(receipt, name) if _transposed(receipt) else "ignore" if line < corner.header else ""
    cells = [cell[:_LONGEST_CELL] for cell in corner.rows[line]]
    return {"place": line, "name": name if _transposed(receipt) else "", "role": role, "offers": offers, "cells": cells}


def show(receipt: Receipt, corner: Corner, change: Callable[[Overrides], None], key: str) -> None:
    def picked() -> None:
        pick: Mapping[str, Any] = st.session_state[key]["pick"] or {}
        side = "column" if pick.get("side") == "column" else "row"
        offered = next((item["offers"] for item in data[f"{side}s"] if item["place"] == pick.get("place")), ())
        if pick.get("role") in offered:  # a click may come from a sheet that has been redrawn since
            change(pointed(receipt, corner, side, pick["place"], pick["role"]))

    data: dict[str, Any] = {
        "columns": [_column(receipt, corner, place, name) for place, name in corner.columns.items()],
        "rows": [_row(receipt, corner, line) for line in corner.rows],
        "titles": TITLES,
        "offers": _OFFERS,
    }
    files = {kind: Path(__file__).with_suffix(f".{kind}").read_text(encoding="utf-8") for kind in ("js", "css")}
    st.components.v2.component("sheet", js=files["js"], css=files["css"])(key=key, data=data, on_pick_change=picked)
