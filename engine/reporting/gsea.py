"""Ranked lists for GSEAPreranked."""

import io
import re
from collections.abc import Iterable
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from ..evaluation.result import Result
from ..findings.markers import shown_names
from ..storage.export import safe_frame


def _lines(names: Iterable[str], scores: Iterable[float]) -> str:
    """Name, tab, score. With no quoting, a tab in a name becomes a space."""
    # A leading # would make the line a comment, and a leading quote would make a spreadsheet join lines.
    plain = [re.sub(r'^(?=[#"])', "'", " ".join(name.split())) for name in names]
    safe = safe_frame(pd.DataFrame({"name": plain}))["name"]
    return "".join(f"{name}\t{float(score)!r}\n" for name, score in zip(safe, scores, strict=True))


def rnk(result: Result) -> str:
    """A run's ranking, which has no direction."""
    ranking = result.tables["ranking"]
    return _lines(ranking["feature"], ranking["score"])


def class_rnk(markers: pd.DataFrame, name: str) -> str:
    """One class's signed effects. Gene sets list symbols, and GSEA takes each once: the strongest stands for it."""
    rows = markers[markers["class"] == name].dropna(subset="effect")
    genes = shown_names(rows)
    strongest = rows["effect"].abs().groupby(genes).idxmax().sort_values()
    return _lines(genes[strongest], rows["effect"][strongest])


def rnk_archive(markers: pd.DataFrame) -> bytes:
    """A zip with a .rnk per class. Their numbers keep apart the names that only punctuation told apart."""
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for number, name in enumerate(markers["class"].unique(), start=1):
            stem = re.sub(r"[^\w+]+", "_", name)[:80]  # GSEA refuses hyphens in a file's name
            archive.writestr(f"{number}_{stem}.rnk", class_rnk(markers, name))
    return file.getvalue()
