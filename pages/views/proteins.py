"""For data that comes from sequences: how proteins are described, and whether homologues stay together."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from engine.algorithms.proteins import embedding_cache
from engine.data.proteins.protein_set import IDENTITY
from engine.errors import HalflabelError

from ..widgets import controls, text

DESCRIPTORS = {"composition": "Composition", "esm": "Language model", "both": "Both"}
IDENTITIES = (0.0, IDENTITY, 0.5, 0.7, 0.9, 1.0)  # 0 is off, which only pairs allow


def show(roles: Mapping[str, Any], pairs: bool, read_again: Callable[[dict[str, Any]], None]) -> None:
    usual = {"descriptors": "composition", "identity": 0.0 if pairs else IDENTITY}

    def change(role: str, value: Any) -> None:
        kept = {name: old for name, old in roles.items() if name != role}
        read_again(kept if value == usual[role] else kept | {role: value})  # a default needs no role

    descriptors, identity = (roles.get(role, default) for role, default in usual.items())
    with st.container(border=True, key="proteins"):
        left, right = st.columns(2, gap="large")
        left.radio(
            "Describe proteins by",
            list(DESCRIPTORS),
            format_func=DESCRIPTORS.__getitem__,
            horizontal=True,
            help="Composition counts residues, at once. The language model, ESM-2, does better on unseen proteins. "
            "It is downloaded once (30 MB), and takes a minute or two per thousand proteins.",
            **controls.mirror("role-descriptors", descriptors, lambda new: change("descriptors", new)),
        )
        right.selectbox(
            "Keep homologues on one side of every split",
            sorted({*IDENTITIES[0 if pairs else 1 :], identity}),
            format_func=lambda share: {0.0: "No", 1.0: "Only identical ones"}.get(share, f"From {share:.0%} identity"),
            help="A close homologue in training flatters the score of a test protein. The identity counts over at "
            "least 80% of the shorter sequence. Testing on unseen proteins keeps them together in any case.",
            **controls.mirror("role-identity", identity, lambda new: change("identity", new)),
        )
        _cache()


def _cache() -> None:
    size = embedding_cache.size()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(
            "Sequences never leave this machine, and are not written to its disk unless a workspace keeps them. "
            "The language model's results are saved on disk, with no names, so that none is computed twice. "
            + (f"They take {max(size / 1e6, 0.1):.1f} MB now." if size else "None are kept now.")
        )
        clear = st.button("Clear them", icon=":material/delete:", type="tertiary", disabled=not size)
    if clear:
        try:
            embedding_cache.clear()
        except HalflabelError as error:
            text.notice(str(error), "error")
        else:
            st.rerun()
