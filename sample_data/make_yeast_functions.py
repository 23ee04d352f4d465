"""Writes the `yeast-functions` sample from Eisen's expression table and the yeast genes' GO slim terms:

python -m sample_data.make_yeast_functions dsyeastexpression.rda go_slim_mapping.tab.gz
"""

import sys
from pathlib import Path

import pandas as pd
import rdata

# Picked for being well known, and for being predictable from expression. Four long names are shortened.
FUNCTIONS = {
    name: name
    for name in (
        "cytoplasmic translation",
        "ribosome",
        "mitochondrial translation",
        "mitochondrion organization",
        "cellular respiration",
        "rRNA processing",
        "nucleolus",
        "protein folding",
        "DNA replication",
        "DNA repair",
    )
} | {
    "generation of precursor metabolites and energy": "energy generation",
    "proteolysis involved in cellular protein catabolic process": "protein breakdown",
    "cellular amino acid metabolic process": "amino acid metabolism",
    "carbohydrate metabolic process": "carbohydrate metabolism",
}
TIME_COURSES = {
    "alpha": "cell cycle after alpha factor, {} min",
    "Elu": "cell cycle after elutriation, {} min",
    "cdc15": "cell cycle after cdc15 arrest, {} min",
    "spo": "sporulation, {} h",
    "spo5": "sporulation (second series), {} h",
    "spo.": "sporulation, {}",
    "heat": "heat shock, {} min",
    "dtt": "reducing shock (DTT), {} min",
    "cold": "cold shock, {} min",
    "diau": "diauxic shift, sample {}",
}


def condition(column: str) -> str:
    course, time = column.split("_")
    return TIME_COURSES[course].format(time)


def joined(expression: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """The genes that have at least one of FUNCTIONS, under their symbols."""
    chosen = terms[terms["term"].isin(FUNCTIONS) & terms["orf"].isin(expression.index)]
    functions = pd.crosstab(chosen["orf"], chosen["term"]).clip(upper=1)[list(FUNCTIONS)].rename(columns=FUNCTIONS)
    symbols = chosen.groupby("orf")["symbol"].first()
    table = functions.join(expression.rename(columns=condition))
    return table.set_axis(pd.Index(symbols.fillna(symbols.index.to_series())[table.index], name="gene"))


if __name__ == "__main__":
    (expression,) = rdata.read_rda(sys.argv[1]).values()
    terms = pd.read_csv(sys.argv[2], sep="\t", header=None, usecols=[0, 1, 4], names=["orf", "symbol", "term"])
    target = Path(__file__).with_name("yeast-functions.csv.gz")
    joined(expression, terms).to_csv(target, compression={"method": "gzip", "mtime": 0})
