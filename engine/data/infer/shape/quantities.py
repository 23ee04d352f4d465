"""With samples in columns: which columns are samples, and which describe the genes or repeat the samples."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from ...cells import headings
from ...cells.names import found_inside, tokens
from ...formats.table import Table
from ...recipe import Reason
from ..columns import is_counter
from .joins import best_key

Words = tuple[str, ...]

# In the order of preference.
_QUANTITIES = (
    "(max ?)?lfq",
    "raw|(?<!spectral )counts?|reads|area|intensity|abundances?|quantity|signal|expr(ession)?",
    "norm(ali[sz]ed)?|tpm|[fr]pkm|cpm|log\\d*|vst|rlog|scaled|imputed|corrected|z ?score|ibaq|height|ratio",
    "peptides|psms|nrof\\w+|spectral|unique|total|razor|coverage|detection|p ?val(ue)?|call",
)
_WORD = rf"(?:{'|'.join(_QUANTITIES)})(?![^\W_])"
_AROUND = re.compile(rf"(?i)^(?:{_WORD}[\W_]*)+|(?:[\W_]+{_WORD})+[\W_]*$")
_TEST_STATISTICS = ("t", "B", "F", "z", "LR")  # only beside others, since they could be samples
_REPLICATE = re.compile(r"(?i)(rep(licate)?|tech|run|[a-z])?\d*[a-z]?")


def _preference(words: Words) -> tuple[bool, bool, int]:
    """Lowest for the bare names, then LFQ, and then the rawest measurement."""
    ranks = [rank for rank, pattern in enumerate(_QUANTITIES) if re.search(rf"\b({pattern})\b", " ".join(words))]
    return bool(words), 0 not in ranks, max(ranks, default=1)


def _framed(columns: Sequence[str], samples: Sequence[str], blur: Callable[[Words], Words]) -> list[list[str]]:
    inside = found_inside(columns, samples)
    frames = Counter((blur(place.before), blur(place.after)) for place in inside.values())
    common = [frame for frame, times in frames.items() if times > max(1, len(set(samples)) / 2)]
    replicates = sum(all(map(_REPLICATE.fullmatch, before + after)) for before, after in common)  # S01_rep1, S01_rep2
    if replicates > 1 or (len(common) == 1 and frames[common[0]] < 0.9 * len(set(samples))):
        return []
    found = defaultdict(list)
    for column in columns:  # the sheet may list only some of the samples, so go by the words around the name
        words = blur(tokens(column))
        fitting = [(b, a) for b, a in common if words[: len(b)] == b and words[len(words) - len(a) :] == a]
        if fitting:
            found[max(fitting, key=lambda frame: len(frame[0] + frame[1]))].append(column)
    return [found[frame] for frame in sorted(found, key=lambda frame: _preference(frame[0] + frame[1]))]


def quantities(columns: Sequence[str], samples: Sequence[str]) -> list[list[str]]:
    """The sets of columns that hold the samples' names among the same words, the likeliest measurement first."""
    if exact := _framed(columns, samples, lambda words: words):
        return exact
    # Some programs number the runs in each heading as well, as in Abundance: F12: S01.
    numbered = _framed(columns, samples, lambda words: tuple(re.sub(r"\d+", "0", word) for word in words))
    return numbered if len(numbered) > 1 else []


def _recurring_names(columns: Sequence[str]) -> list[str]:
    """Without a sheet: the S01 of `S01 count` and `S01 TPM`."""
    times = Counter(_AROUND.sub("", column) for column in set(columns))
    return [name for name in times if name and times[name] > 1]


def not_samples(table: Table, sheets: Sequence[Table]) -> dict[str, Reason]:
    numeric = [name for name, text in zip(table.names, table.textual, strict=True) if not text]
    listed: dict[str, str] = {}
    for sheet in sheets:
        listed |= best_key(table.names, sheet)[1]
    measured, *copies = quantities(numeric, list(set(listed.values())) or _recurring_names(numeric)) or [numeric]
    derived = {name for columns in copies for name in columns}
    samples = set(measured)
    numbered = len(listed) > 3 and all(re.search(r"\d", name) for name in listed)
    statistics = sum(map(headings.names_statistics, measured))
    few_statistics = 0 < 2 * statistics < len(measured)  # or they are the data

    def describes_genes(j: int, name: str) -> bool:
        statistic = few_statistics and (headings.names_statistics(name) or name in _TEST_STATISTICS)
        unlike_samples = name not in samples or (numbered and not re.search(r"\d", name))
        row_numbers = j == 0 and is_counter(table.numbers[:, 0])
        return statistic or unlike_samples or row_numbers or headings.annotates_genes(name)

    return {
        name: "derived" if name in derived else "annotation"
        for j, name in enumerate(table.names)
        if name in derived or (name not in listed and describes_genes(j, name))
    }
