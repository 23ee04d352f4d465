"""Names of samples and features: tidying them, keeping them apart, and matching them between files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

_FILE_ENDING = re.compile(r"(?i)\.(mzx?ml|raw|d|wiff2?|dia|[bs]am|cel|f(ast)?q|fcs|txt|gz)(?![^\W_])")
_GUARDED_FORMULA = re.compile(r"(?s)'\s*[=+\-@＝＋－＠].*(?<!')")  # as our own CSV files guard it


def words_of(name: str) -> str:
    """`Entrez_GeneID` as `entrez gene id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def tidy(text: str) -> str:
    """Without stray spaces, invisible marks or what guards text from Excel (="007", '=x); accents in one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\xad\u200b\u200e\u200f\u2060\ufeff]", "", text))
    if text.startswith('="') and text.find('"', 2) == len(text) - 1:
        text = text[2:-1]
    elif text.startswith("'") and _GUARDED_FORMULA.fullmatch(text):
        text = text[1:]
    return " ".join(text.split())


def repeated(names: Sequence[str]) -> list[str]:
    return [f"{name} ({times})" for name, times in Counter(names).items() if times > 1]


def unique(names: Sequence[str]) -> list[str]:
    """The names, with #2, #3 and so on after those that came before."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} #{seen[name]}" in taken:
                seen[name] += 1
            name = f"{name} #{seen[name]}"
            taken.add(name)
        result.append(name)
    return result


def _respelled(names: Sequence[str]) -> list[str]:
    """Forms that survive letter case, R's make.names and Excel's loss of leading zeros."""
    dotted = (re.sub(r"[\W_]", ".", name.casefold()) for name in names)
    return [re.sub(r"^0+(?=\d+$)", "", re.sub(r"^x(?=[\d.])", "", name)) for name in dotted]


def _stems(names: Sequence[str]) -> list[str]:
    """Respelled, and without a folder or an ending that all share, as in bam/S01.sorted.bam."""
    bases = [re.split(r"[/\\]", name)[-1] for name in names]
    ending = commonprefix([base[::-1] for base in bases])[::-1].lstrip("0123456789")  # noqa: RUF071 (not paths)
    return _respelled([base.removesuffix(ending) for base in bases] if len(set(bases)) > 2 else bases)


def _without_prefix(names: Sequence[str]) -> list[str]:
    """Respelled, and without first words that all share, as in LFQ intensity S01."""
    prefix = re.sub(r"[^\W_]*$", "", commonprefix(names)) if len(names) > 2 else ""  # noqa: RUF071 (not paths)
    return _respelled([name.removeprefix(prefix) for name in names])


def without_version(name: str) -> str:
    """Ensembl's ENSG00000141510.17 and RefSeq's NM_000546.6, without the version suffix."""
    found = re.fullmatch(r"(ENS[A-Z]*\d{6,}|[NX][MRP]_\d{6,})[._]\d+", name)
    return found[1] if found else name


def _unversioned(names: Sequence[str]) -> list[str]:
    return _respelled(list(map(without_version, names)))


# A prefix is dropped on one side only: sample_1 and patient_1 share nothing but a position.
_SPELLINGS = (
    (_unversioned, _unversioned),
    (_stems, _stems),
    (_without_prefix, _respelled),
    (_respelled, _without_prefix),
)


def match(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Our names that they have too, with their spelling. Another spelling counts only if it is one to one."""
    left, right = ([name for name in dict.fromkeys(names) if name] for names in (ours, theirs))
    exact = set(right)
    found = {name: name for name in left if name in exact}
    for attempt, (our_spelling, their_spelling) in enumerate(_SPELLINGS):
        if len(found) == min(len(left), len(right)) or (found and attempt):
            break
        our_forms, their_forms = our_spelling(left), their_spelling(right)
        our_counts, their_counts = Counter(our_forms), Counter(their_forms)
        by_form = dict(zip(their_forms, right, strict=True))
        for name, form in zip(left, our_forms, strict=True):
            if form and our_counts[form] == their_counts[form] == 1:
                found.setdefault(name, by_form[form])
    return found


class NameInHeading(NamedTuple):
    """A name that was found inside a heading, and the words around it."""

    name: str
    before: tuple[str, ...]
    after: tuple[str, ...]


def tokens(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", _FILE_ENDING.sub("", name).casefold()))


def compound(names: Sequence[str], parts: Sequence[str]) -> list[str]:
    """Each name with its part, the same however the two are put together: libA_AAAC, AAAC-libA, or in two cells."""
    return [" ".join(sorted(tokens(f"{name} {part}"))) for name, part in zip(names, parts, strict=True)]


def found_inside(headings: Sequence[str], names: Sequence[str]) -> dict[str, NameInHeading]:
    """The headings that hold exactly one of the names as whole words, as `S01.mzML Peak area` holds S01."""
    # A short number or a single letter turns up anywhere by chance.
    by_tokens = {tokens(name): name for name in set(names) if not re.fullmatch(r"\d{0,2}|.", name)}
    if not by_tokens or len(by_tokens) < 0.9 * len(set(names) - {""}):
        return {}
    lengths, found = sorted(set(map(len, by_tokens)) - {0}, reverse=True), {}
    for heading in headings:
        words = tokens(heading)
        for size in lengths:  # the longest wins: S1_b is not S1
            starts = [at for at in range(len(words) - size + 1) if words[at : at + size] in by_tokens]
            if len({words[at : at + size] for at in starts}) == 1:
                at = starts[-1]
                found[heading] = NameInHeading(by_tokens[words[at : at + size]], words[:at], words[at + size :])
            if starts:
                break
    return found


def match_samples(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """As `match`. If that finds few, names inside the other side's count too, unless theirs recur, as ctrl does."""
    found, listed = match(ours, theirs), set(theirs) - {""}
    enough = min(len(set(ours)), len(listed)) / 2
    if len(found) > enough or len(listed) < 2 or len(set(theirs)) <= 0.9 * len(theirs):
        return found
    inside = {heading: place.name for heading, place in found_inside(ours, theirs).items()}
    holders = found_inside(theirs, ours)
    times = Counter(place.name for place in holders.values())
    around = {place.name: heading for heading, place in holders.items() if times[place.name] == 1}
    best = max(inside, around, key=lambda spelled: len(set(spelled.values())))
    return best if len(set(best.values())) > max(enough, len(found), 1) else found


def _place(names: Sequence[str], wanted: str, last: bool) -> int | None:
    """By name, by its last words (the lower of two header rows), or by number."""
    places = [j for j, name in enumerate(names) if name == wanted]
    places = places or [j for j, name in enumerate(names) if name.endswith(f" {wanted}")]
    if places:
        return places[-1 if last else 0]
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def block(names: Sequence[str], pattern: str) -> list[str]:
    """The names that a pattern means: itself, FIRST:LAST, a shell-style pattern, or their beginning."""
    if pattern in names:
        return [pattern]
    for colon in re.finditer(":", pattern):
        first = _place(names, pattern[: colon.start()].strip(), last=False)
        last = _place(names, pattern[colon.end() :].strip(), last=True)
        if first is not None and last is not None:
            return list(names[min(first, last) : max(first, last) + 1])
    exact = [name for name in names if fnmatchcase(name, pattern)]
    start = pattern.casefold().removesuffix("*")
    return exact or [
        n for n in names if n.casefold().startswith(start) or fnmatchcase(n.casefold(), pattern.casefold())
    ]


def blocks(names: Sequence[str]) -> list[str]:
    """Patterns for the runs of names that begin with the same words."""
    patterns = []
    for _, run in groupby(names, key=lambda name: re.split(r"[\W_\d]", name)[0]):
        members = list(run)
        if 2 < len(members) < len(names) and (start := commonprefix(members).strip()):  # noqa: RUF071 (not paths)
            patterns.append(start + "*")
    return list(dict.fromkeys(patterns))[:30]
