"""What the heading of a column or row gives away about its content."""

import re
from collections.abc import Callable

from .names import words_of

NAME_PREFIX = "name_prefix"  # the ctrl of ctrl_1
NAME_STEM = "name_stem"  # the M1 of M1_rep2


def _named(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern)
    return lambda name: bool(compiled.fullmatch(words_of(name)))


_GENE = "gene|probe ?set|transcript|feature|orf|locus|otu|asv|protein|peptide|metabolite|mirna|clade"
_PERSON = "patient|subject|donor|individual|participant|animal|mouse"
_SAMPLE = f"sample|specimen|cell|barcode|case|run|{_PERSON}"
_GENE_ID = (
    rf"(majority |pg )?({_GENE})s? ?(ids?|names?|symbols?|groups?|accessions?)?|"
    r"(hugo |hgnc )?symbol|id ref|(ensembl|entrez|ref ?seq|uni ?prot(?! kb$)).*"
)
_INDEX = r"index|unnamed 0( \d+)?|level 0|row ?names?"
_ID = rf"(.+ )?(ids?|identifier|accession)|name|{_INDEX}"
_PLACE = "chr|chrom|chromosome( name)?|seqnames?|strand|(start|end|stop)( position)?|pos|position"
_SIZE = "((gene|transcript|exon|effective|eff) ?)?(length|len|width|size)( bp| kb)?|(percent )?gc( content)?"
_PROSE = r"(.+ )?(descriptions?|fasta headers?)|notes?|comments?|remarks?"
_TEXT = rf"{_PROSE}|(gene |protein )?(annotation|product)|(gene ?)?biotype|gene ?type"
_SUMMARY = (
    r"total|sum|mean|average|median|sd|base ?mean|stat|lfc se|"
    r"(adj )?p ?(val|value|adj)|fdr|q ?value|log2? ?(fc|fold change)"
)
_STATISTIC = (
    r"log ?\d* ?(fc|p|fold)|p ?val(ue)?|t test|ave expr|score|peptides|psms|coverage|mol weight|mw|m ?z|rt|"
    r"retention time|mass|length|log ?cpm|fold ?change|padj|fdr|q ?value|vs|mean|avg|average|median|sd|cv|sequences"
)
_NUISANCE = "batch|sex|gender|lane|plate|replicate|rep|date|split|evidence|qualifier"
_NUMBER = "( ?(id|no|nr|number|name|code))?"
_BATCH = (
    r"(.+ )?batch( .+)?|((sequencing|seq|ms|assay|study|collection|clinical|recruitment|metadata) )?"
    rf"(plate|site|run|lane|flow ?cell|chip|slide|cent(er|re)|hospital|lab|study|data ?set){_NUMBER}"
)
_CLUSTERS = "(.+ )?clusters?|(leiden|louvain|.+ snn res)( .+)?"
_PREDICTIONS = "predict(ed|ion).*"
_BOOKKEEPING = (
    rf"((run|injection|acquisition|sample|processing|analysis) ?)?order|(injection|well|row|record){_NUMBER}|"
    rf"(.+ )?date|timestamp|(cv )?fold|split|.+ complete|{_CLUSTERS}|{_PREDICTIONS}"
)
_QUALITY = (
    r"n (count|feature|genes?|counts|umi)( .+)?|(percent|pct)( counts)? (mt|mito|ribo)|"
    r"(rna )?(rin|rqn|dv ?200)( (score|value|number))?|rna integrity( number)?|"
    r"(.+ )?(svm|knn|predict(ion|ed)|classification|mascot|andromeda|doublet) (scores?|probability|confidence)"
)
_BLANK = r"((.+ )?blanks?|(pool(ed)? ?)?qcs?( ?pool)?|pool(ed)?|quality control|solvent|ntc) ?\d*"
_COUNTED = "(instance|(technical )?replicate)( no| nr| number)?|(image|object) number"
_LABEL = "label|class|target|outcome|diagnos[ie]s?|interacts?|interaction"
_CONDITION = (
    "condition|subtype|status|state|group|phenotype|(?<= )type|celltype|treatment|response|responder|disease|"
    "genotype|arm|event|category|cluster|term|go|function|location|tissue|grade"
)
_MARKERS = "(.+ )?(markers|marker set)"  # in spatial proteomics, the proteins of known location

names_genes = _named(_GENE_ID)
names_samples = _named(rf"({_SAMPLE})s? ?(ids?|name|no|nr|number|code)?")
names_rows = _named(rf"{_ID}|{_GENE_ID}|probe|({_SAMPLE})s? ?(ids?|name|no|nr|number|code)?")
names_people = _named(rf"({_PERSON}) ?(id|no|nr|number|code)?")
names_index = _named(_INDEX)
names_serial = _named(r".*(id|nr| no|number|code)")
names_analytes = _named(rf"{_GENE_ID}|(target|analyte|assay|marker|compound|variable)( name)?")
names_readings = _named(r"(.+ )?(value|c ?[tq]|expression|counts?|tpm|intensity|abundance|concentration|npx)")
names_occasions = _named(rf"(.+ )?(time ?(point)?|day|hour|week|visit|dose|{_CONDITION}|{_LABEL})s?( .+)?")
names_bags = _named(r"bag( ?(id|name))?")
names_labels = _named(rf"(.+ )?({_LABEL})(e?s)?( .+)?|{_MARKERS}")
means_labels = _named(r"(label|class|target)(e?s)?|markers")
names_classes = _named(rf"(.+ )?({_LABEL}|{_CONDITION}|classification)(e?s)?( .+)?|{_MARKERS}|y|(cell )?annotations?")
names_predictions = _named(_PREDICTIONS)
names_results = _named(f"{_CLUSTERS}|{_PREDICTIONS}")
names_nuisance = _named(rf"(.+ )?({_NUISANCE}|{_PERSON})( .+)?")
names_accessions = _named(r"accession|entry")
names_symbols = _named(r"(pg )?genes|(external )?(gene|feature) ?(short )?names?|(gene|hugo|hgnc|mgi)? ?symbols?")
names_batches = _named(_BATCH)
names_bookkeeping = _named(f"{_BATCH}|{_BOOKKEEPING}")
names_quality = _named(_QUALITY)
counts_peptides = _named(r"(.+ )?(peptides|psms)( .+)?")
is_prose = _named(_PROSE)
names_blanks = _named(_BLANK)
names_statistics = _named(rf"(.+ )?({_STATISTIC})( .+)?|(start|end|stop) (hg|mm|grc).*")
annotates_rows = _named(rf"{_ID}|{_COUNTED}|metadata .+|(entrez|ncbi|taxon).*|gene ?(id|length)|{_TEXT}")
annotates_genes = _named(rf"{_ID}|{_GENE_ID}|(ncbi|taxon).*|{_PLACE}|{_SIZE}|{_TEXT}|{_SUMMARY}")


def map_axis(name: str) -> tuple[str, str] | None:
    """("UMAP", "1") for UMAP_1, X_umap 1 or umap.x."""
    found = re.fullmatch(r"(?:.+ )?(umap|t ?sne) ?([12xy])", words_of(name)) if len(name) < 40 else None
    return found and ("UMAP" if found[1] == "umap" else "t-SNE", "1" if found[2] in "1x" else "2")


def marks_label(name: str) -> bool:
    """Whether the column is called label:NAME, as in our own exports."""
    return name.lower().startswith("label:")
