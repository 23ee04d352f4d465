"""Writes the gene symbols of the `golub` sample, from the database of Bioconductor's org.Hs.eg.db:

python -m sample_data.make_golub_symbols org.Hs.eg.sqlite

A probe's name starts with the GenBank accession that it was made from. One that several genes share names none.
"""

import re
import sqlite3
import sys
from pathlib import Path

import pandas as pd

if __name__ == "__main__":
    query = "SELECT DISTINCT accession, symbol FROM accessions JOIN gene_info USING (_id)"
    genes = pd.read_sql(query, sqlite3.connect(sys.argv[1])).drop_duplicates("accession", keep=False)
    symbols = dict(zip(genes["accession"], genes["symbol"], strict=True))
    features = pd.read_csv(Path(__file__).with_name("golub.csv.gz"), nrows=0).columns[2:]
    table = pd.DataFrame({"symbol": [symbols.get(re.split("[_ ]", name)[0], "") for name in features]})
    table.insert(0, "probe", [name.split()[0] for name in features])
    target = Path(__file__).with_name("golub-symbols.csv.gz")
    table.to_csv(target, index=False, compression={"method": "gzip", "mtime": 0})
