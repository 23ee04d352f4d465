"""Makes this folder's two files from Bioconductor's databases, which needs no R:

apt-get download r-bioc-org.hs.eg.db r-bioc-go.db
for package in *.deb; do dpkg-deb -x "$package" unpacked; done
python make.py unpacked
"""

import lzma
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path

SMALLEST, LARGEST = 10, 500  # genes; smaller sets can hardly pass, and larger ones say little


def write(name: str, lines: list[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    Path(__file__).with_name(name).write_bytes(lzma.compress(text.encode(), preset=9 | lzma.PRESET_EXTREME))


def main(folder: Path) -> None:
    genes, ontology = (sqlite3.connect(next(folder.rglob(name))) for name in ("org.Hs.eg.sqlite", "GO.sqlite"))
    terms = dict(ontology.execute("SELECT go_id, term FROM go_term WHERE ontology = 'BP'"))
    members = defaultdict(set)
    # go_bp_all gives a gene its terms and all the terms above them.
    for term, symbol in genes.execute("SELECT go_id, symbol FROM go_bp_all JOIN gene_info USING (_id)"):
        members[term].add(symbol)
    kept = {term: sorted(members[term]) for term in sorted(terms) if SMALLEST <= len(members[term]) <= LARGEST}
    write("human.gmt.xz", ["\t".join([terms[term], term, *symbols]) for term, symbols in kept.items()])

    annotated, others = {symbol for symbols in kept.values() for symbol in symbols}, defaultdict(set)
    for table in ("ensembl", "uniprot"):
        for symbol, name in genes.execute(f"SELECT symbol, {table}_id FROM {table} JOIN gene_info USING (_id)"):
            others[symbol].add(name)
    write("human-ids.tsv.xz", ["\t".join([symbol, *sorted(others[symbol])]) for symbol in sorted(annotated)])
    print(f"{len(kept):,} sets of {len(annotated):,} genes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
