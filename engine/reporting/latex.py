"""Tables for a LaTeX paper. They need no package, and are plain ASCII whatever their names hold."""

import unicodedata
from collections.abc import Sequence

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
    letter, *accents = unicodedata.normalize("NFD", sign)
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(sign):04X}]"  # the standard fonts lack it; its number keeps two names apart


def escaped(text: object) -> str:
    return "".join(map(_character, " ".join(unicodedata.normalize("NFKC", str(text)).split())))


def table(caption: str, header: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> str:
    """The first `words` columns hold words, and the others numbers. A line break in a heading is kept."""
    longest = max((len(row[0]) for row in rows), default=0)
    first = r"p{0.3\linewidth}" if longest > 26 else "l"
    columns = first + "l" * (words - 1) + "r" * (len(header) - words)
    heads = [r"\shortstack{" + r"\\".join(map(escaped, title.split("\n"))) + "}" for title in header]
    body = [r"\raggedright " * (longest > 26) + " & ".join(map(escaped, row)) + r" \tabularnewline" for row in rows]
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
