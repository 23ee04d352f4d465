"""Flow and mass cytometry's FCS files: a row per event, a column per channel."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....errors import HalflabelError, extra
from ...cells.names import tidy
from ...receipt import Receipt, count, some
from ..files import File, check_cells, damage_reported
from ..format import Format
from ..table import Table
from .annotated import AnnotatedMatrix, chosen_layer

# Channels that tell when and how an event was taken, and nothing about the cell.
_BOOKKEEPING = re.compile(r"(?i)time|(event|cell)[ _]?(length|count|number|#)|(file|sample)[ _]?(id|number|num)")


def _parsed(file: File) -> Any:
    with extra("fcs", file.name):
        from flowio import FlowData

    with damage_reported(file.name, "an FCS file"):
        # Many instruments are one byte off on where the data end, and some append a second copy of them.
        return FlowData(io.BytesIO(file.data), ignore_offset_error=True, nextdata_offset=0)


def _spillover(parsed: Any) -> str:
    return str(parsed.text.get("spillover") or parsed.text.get("spill") or "")


def _compensated(events: pd.DataFrame, spillover: str) -> pd.DataFrame:
    """The keyword is n, n channels, and the n × n matrix S for which measured = true · S."""
    size, *items = (item.strip() for item in spillover.split(","))
    channels, matrix = items[: int(size)], np.array(items[int(size) :], float).reshape(int(size), -1)
    events[channels] = np.linalg.solve(matrix.T, events[channels].to_numpy().T).T
    return events


def _events(file: File, parsed: Any, compensate: bool) -> pd.DataFrame:
    with damage_reported(file.name, "an FCS file"):
        events = pd.DataFrame(parsed.as_array(), columns=[name.strip() for name in parsed.pnn_labels])
        if len(events) != parsed.event_count:
            raise ValueError(f"it announces {parsed.event_count:,} events and holds {len(events):,}")
        if compensate:
            events = _compensated(events, _spillover(parsed))
    # A marker's name says more than its detector's, unless several channels share it.
    markers = [tidy(marker) for marker in parsed.pns_labels]
    events.columns = [
        channel if not marker else marker if markers.count(marker) == 1 else f"{marker} ({channel})"
        for marker, channel in zip(markers, events.columns, strict=True)
    ]
    return events


def _compensate(file: str, parsed: Sequence[Any], receipt: Receipt) -> bool:
    if not all(map(_spillover, parsed)):
        return False
    usual = "stored" if "transform" in receipt.roles else "compensated"
    if chosen_layer(file, ["stored", "compensated"], receipt, usual) == "compensated":
        told = f"{file}: compensated with its own spillover matrix, unless you choose the stored values."
        receipt.say(told, flag="--layer stored")
        return True
    receipt.warn(
        f"{file} has a spillover matrix, which was not applied. Apply it.", "file", "layer", "--layer compensated"
    )
    return False


def _read(file: File, receipt: Receipt) -> Table:
    files = [file, *file.companions]
    parsed = [_parsed(each) for each in files]
    check_cells(file.name, sum(each.event_count * each.channel_count for each in parsed))
    compensate = _compensate(file.name, parsed, receipt)
    parts = [_events(*both, compensate) for both in zip(files, parsed, strict=True)]
    for other, part in zip(files, parts, strict=True):
        if differing := sorted(set(part.columns) ^ set(parts[0].columns)):
            raise HalflabelError(
                f"{file.name} and {other.name} differ in their channels: {some(differing)}. Open files of one panel."
            )
    events = pd.concat(parts, ignore_index=True)
    kept = receipt.roles.get("keep", ())
    aside = [name for name in events.columns if _BOOKKEEPING.fullmatch(name) and name not in kept]
    facts, channels = events[aside], events.drop(columns=aside)
    receipt.say(f"{file.name}: {count(len(parts[0]), 'event')} in {count(events.shape[1], 'channel')}.", "file")
    if file.companions:
        facts = facts.assign(file=np.repeat([each.name for each in files], list(map(len, parts))))
        receipt.say(
            f"The events of {some(each.name for each in files)} follow each other. The column file tells them apart, "
            "and can be the labels, the batch or the bag."
        )
    matrix = AnnotatedMatrix(channels.to_numpy(), facts, pd.DataFrame(index=channels.columns))
    return matrix.table(file.name, transform="arcsinh")


def _recognises(file: File) -> bool:
    return bool(re.match(rb"FCS[1-4]\.\d {4}", file.head))


FORMAT = Format(_recognises, _read, companions=lambda _, others: list(filter(_recognises, others)))
