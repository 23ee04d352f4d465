"""Proteins: FASTA, a two-column list of names and sequences, and PSI-BLAST's PSSMs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

import numpy as np

from ....algorithms.proteins.descriptors import RESIDUES
from ....errors import HalflabelError
from ..files import File
from ..format import Format, Proteins, opens_with

LISTED = re.compile(r'"?([^\s,;"]+)"?[\t,; ]+"?([A-Z*]+)"?\s*')
_PSSM_ROW = re.compile(r"\s*(\d+)\s+([A-Za-z*])\s(.*)")


def entries(file: File) -> Iterator[tuple[str, str]]:
    """Each header with its sequence."""
    lines = file.lines()
    fasta = any(line.lstrip().startswith(">") for line in lines)
    found: list[tuple[str, list[str]]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        residues = re.sub(r"[\s\d*.\-]", "", line)
        if not line or line.startswith((";", "#")):
            continue
        if fasta and line.startswith(">"):
            found.append((line[1:].strip(), []))
        elif fasta and found and re.fullmatch("[A-Za-z]*", residues):
            found[-1][1].append(residues.upper())
        elif not fasta and (entry := LISTED.fullmatch(line)):
            found.append((entry[1], [entry[2].replace("*", "")]))
        elif found:  # a title or header may come first
            raise HalflabelError(
                f"{file.name}, line {number} ({line[:30]}) is not a protein sequence. Mend it or remove it."
            )
    for name, parts in found:
        if not any(parts):
            raise HalflabelError(f"{file.name}: {name} has no sequence. Add it, or remove the name.")
        yield name, "".join(parts)


def _named(entries: list[tuple[str, str]], file: File) -> list[tuple[str, str]]:
    """Headers that start with a class, such as >positive, name no protein. Those get a name in front."""
    distinct = len({tuple(header.split()[:1]) for header, _ in entries})
    if distinct > min(len({sequence for _, sequence in entries}) / 3, 100):
        return entries
    stem = re.sub(r"[\s|=]+", "_", PurePath(file.name).stem)
    return [(f"{stem}_{number} {header}", sequence) for number, (header, sequence) in enumerate(entries, 1)]


def _pssm(file: File) -> tuple[str, np.ndarray]:
    order, residues, scores = list(RESIDUES), "", list[list[float]]()
    for number, line in enumerate(file.lines(), 1):
        if sorted(line.split()[:20]) == sorted(RESIDUES):
            order = line.split()[:20]
        elif row := _PSSM_ROW.match(line):
            values = re.findall(r"-?\d+(?:\.\d+)?", row[3])  # narrow columns run together, as in -9-10
            if len(values) < 20 or row[1] != str(len(scores) + 1):
                raise HalflabelError(
                    f"{file.name}, line {number} should hold residue {len(scores) + 1} and its 20 scores. "
                    "Make the file again with psiblast -out_ascii_pssm."
                )
            residues += row[2].upper()
            scores.append(values[:20])
    if not scores:
        raise HalflabelError(f"{file.name} holds no scores. Make it with psiblast -out_ascii_pssm.")
    return residues, np.array(scores, dtype=float)[:, [order.index(residue) for residue in RESIDUES]]


def read(sequence_files: Sequence[File], pssm_files: Sequence[File]) -> Proteins:
    proteins = Proteins()
    for file in sequence_files:
        listed = _named(list(entries(file)), file)
        letters = "".join(sequence for _, sequence in listed[:50])
        if len(letters) > 100 and set(letters) <= set("ACGTUN"):
            raise HalflabelError(f"{file.name} holds DNA or RNA, not proteins. Translate the sequences first.")
        for header, sequence in listed:
            proteins.add(file.name, (header.split() or [""])[0], sequence, header)
    aliases = defaultdict(set)
    for listing in proteins.listings:
        for alias in listing.aliases:
            aliases[alias].add(proteins.sequences[listing.name])
    proteins.sequences |= {
        a: found.pop() for a, found in aliases.items() if len(found) == 1 and a not in proteins.sequences
    }
    for file in pssm_files:
        name = re.sub(r"(\.(fa|fasta|pssm|ascii|asn|txt|mat|out))+$", "", file.name, flags=re.IGNORECASE)
        sequence, proteins.pssms[name] = _pssm(file)
        if name not in proteins.sequences:
            proteins.add(file.name, name, sequence)
    return proteins


def _holds_sequences(file: File) -> bool:
    if opens_with(r"(?m:^ *>.*\n\s*[A-Za-z][A-Za-z *-]*$)")(file):
        return True
    listed = [LISTED.fullmatch(line) for line in list(filter(None, file.start.splitlines()))[1:6]]
    return bool(listed) and all(listed) and max(len(entry[2]) for entry in listed if entry) >= 25


FORMAT = Format(_holds_sequences, suffixes=(".fa", ".faa", ".fasta"))
PSSM = Format(opens_with("Last position-specific scoring matrix"), suffixes=(".pssm",))
