"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from typing import Any

from ....errors import HalflabelError
from ...cells.numbers import GAP
from ...receipt import Receipt, some
from ..files import File, check_cells, damage_reported
from ..format import Format, begins
from ..grid import CellGrid, Row, filled_rows
from ..text.delimited import measurements

MAX_SPAN, LEAST_FILLED = 10**6, 0.01  # a sheet that spans more cells must have this share of them filled
_STRAY = (
    "{}: a sheet {}, past the limit. Delete any stray cell far from the table (Ctrl+End finds it), or save it as CSV."
)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).replace(GAP, " ")


def _unmerged(sheet: Any) -> list[list[Any]]:
    """The sheet's cells. One that is merged down a column holds its value in each of those rows."""
    rows, (top, left) = sheet.to_python(), sheet.start
    for (first, column), (last, end) in sheet.merged_cell_ranges or ():
        if column == end and 0 <= first - top < len(rows) and 0 <= (j := column - left) < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[j] = rows[first - top][j]
    return rows


def _check_span(book: zipfile.ZipFile, name: str) -> None:
    """calamine holds every cell up to the farthest, so one stray cell of an .xlsx file could take gigabytes."""
    for member in book.infolist():
        if "worksheets/" in member.filename and member.file_size < 20 * MAX_SPAN:
            places = re.findall(rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>/]*>', book.read(member))
            column = max((letters for letters, _ in places), key=lambda text: (len(text), text), default=b"")
            row = max((int(digits) for _, digits in places), default=0)
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))
            if width * row > max(MAX_SPAN, len(places) / LEAST_FILLED):
                raise HalflabelError(_STRAY.format(name, f"reaches to {column.decode()}{row}"))


def sheets(file: File) -> dict[str, tuple[bool, list[Row]]]:
    """Whether each filled sheet is visible, and its rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    found, cells = {}, 0
    with damage_reported(file.name, "a workbook"):
        is_ods = False  # calamine cannot give its merged cells
        if file.head.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                is_ods = "content.xml" in archive.namelist()
                _check_span(archive, file.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for about in (about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet):
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
            except CalamineError as error:
                if "limit" not in str(error):
                    raise
                raise HalflabelError(_STRAY.format(file.name, f"({about.name}) spans too many cells")) from error
            cells += sheet.height * sheet.width
            check_cells(file.name, cells)
            if sheet.start is not None:
                rows = enumerate(sheet.to_python() if is_ods else _unmerged(sheet), sheet.start[0] + 1)
                filled = filled_rows([Row(line, GAP.join(map(_text, row))) for line, row in rows])
                found[about.name] = about.visible == SheetVisibleEnum.Visible, filled
    if not found:
        raise HalflabelError(f"{file.name} has only empty sheets. Check that it was saved whole.")
    return found


def _measurements(rows: list[Row]) -> float:
    return measurements("\n".join(row.record for row in rows[:200]), max(1, len(rows) / 200))


def read(file: File, receipt: Receipt) -> CellGrid:
    """The chosen sheet, by default the visible one with most numbers. The other visible ones may be sample sheets."""
    book = sheets(file)
    fullest = max(book, key=lambda name: (book[name][0], round(_measurements(book[name][1])), len(book[name][1])))
    name = receipt.choose("sheet", fullest, list(book))
    if name not in book:
        raise HalflabelError(f"{file.name} has no filled sheet called {name}. Choose one of: {some(book)}.", "--sheet")
    if len(book) > 1:
        listed = some(other if visible else f"{other} (hidden)" for other, (visible, _) in book.items())
        receipt.say(f"{file.name}: read the sheet {name}; the sheets are {listed}.")
    others = [
        CellGrid(f"the sheet {other}", rows) for other, (visible, rows) in book.items() if visible and other != name
    ]
    return CellGrid(file.name, book[name][1], others=others)


def _size(file: File) -> float:
    return sum(_measurements(rows) for _, rows in sheets(file).values())


FORMAT = Format(begins(b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), read, size=_size, read_sheet=read)
