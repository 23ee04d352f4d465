"""Tables for a LaTeX paper. They need no package, and are plain ASCII whatever their names hold."""

import unicodedata
from collections.abc import Sequence

LINE = 84  # characters, on a narrow page

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].capitalize() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_MATHS = {"±": "pm", "×": "times", "≤": "leq", "≥": "geq", "→": "rightarrow", "∞": "infty", "·": "cdot", **_GREEK}
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"{{{sign}}}" for sign in "[*`"},  # after the end of a row or a ?, these would be read as commands
    **{sign: f"$\\{name}$" for sign, name in _MATHS.items()},
    **{"\\": r"$\backslash$", "$": r"$\mathdollar$", "~": r"\~{}", "^": r"\^{}", '"': "''", "°": r"$^\circ$"},
    **{"−": "$-$", "–": "--", "—": "---", "“": "``", "”": "''", "‘": "{`}", "’": "'", "…": r"\dots{}"},
    **{"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def _character(sign: str) -> str:
    if sign in _SIGNS:
        return _SIGNS[sign]
    if sign.isascii() and sign.isprintable():
        return sign
    letter, *accents = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(sign):04X}]"  # the standard fonts lack it; its number keeps two names apart


def escaped(text: object) -> str:
    return "".join(map(_character, " ".join(unicodedata.normalize("NFKC", str(text)).split())))


def table(caption: str, header: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> str:
    """The first `words` columns hold words, which wrap if need be. A line break in a heading is kept."""
    room = [max(9, *(len(row[column]) for row in rows)) + 2 for column in range(len(header))]
    long = [column < words and sum(room) > LINE for column in range(len(header))]
    share = max((LINE - sum(room[words:])) / words - 2.5, 10) / LINE  # of what the numbers leave
    columns = (rf"p{{{share:.2f}\linewidth}}" if any(long) else "l") * words + "r" * (len(header) - words)
    heads = [r"\shortstack{" + r"\\".join(map(escaped, title.split("\n"))) + "}" for title in header]
    body = [
        " & ".join(r"\raggedright " * wraps + escaped(cell) for cell, wraps in zip(row, long, strict=True))
        + r" \tabularnewline"
        for row in rows
    ]
    lines = [
        r"\begin{table}",
        rf"\caption{{{escaped(caption)}}}",
        r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline\noalign{\smallskip}",
        " & ".join(heads) + r" \\",
        r"\hline\noalign{\smallskip}",
        *body,
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
