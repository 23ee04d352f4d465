"""Save results as a zip of JSON and tables, and open them again. Nothing in a run file is ever executed."""

import dataclasses
import io
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import ValidationError

from ..cache import digest
from ..data.dataset import Dataset
from ..data.roles import checked
from ..errors import HalflabelError, Message
from ..evaluation.judging.verdict import verdict
from ..evaluation.metrics import METRICS
from ..evaluation.result import TABLES, DataInfo, Result, table
from ..methods import METHODS
from ..prediction.candidates import COVERAGE
from ..prediction.labelling import LabelEdit, history, with_edits
from .archive import Archive
from .datasets import read_dataset, write_dataset
from .index import FORMAT, INDEX, VERSION, DatasetEntry, Index, RunEntry
from .migrations import experiment_for, migrated
from .page_labels import COLUMNS, edits_in, edits_table
from .writing import write_atomically

Noted = TypeVar("Noted", Dataset, DataInfo, Result)


@dataclass(frozen=True, eq=False)
class SavedRun:
    result: Result
    name: str = ""
    dataset: Dataset | None = None  # stored only if given; it has the labels of `edits` too
    unedited: Dataset | None = None  # the same without them
    edits: tuple[LabelEdit, ...] = ()
    coverage: float = COVERAGE  # of its predictions

    @classmethod
    def of(
        cls, result: Result, name: str, as_read: Dataset | None, edits: Iterable[LabelEdit], coverage: float = COVERAGE
    ) -> Self:
        """A run with its data as that was read, and the labels given in the page since."""
        edits = tuple(edits) if as_read else ()
        return cls(result, name, as_read and with_edits(as_read, edits), as_read, edits, coverage)

    @property
    def as_read(self) -> Dataset | None:
        return self.unedited or self.dataset

    @property
    def is_consistent(self) -> bool:
        """Whether the run used this data, with as many of the page's labels as had been given by then."""
        stages = history(self.as_read, self.edits) if self.as_read else None
        return stages is None or any(data.fingerprint == self.result.data.fingerprint for data in stages)


def save_runs(path: str | os.PathLike[str], *runs: Result | SavedRun) -> None:
    """Write a run file. To name a run or to include its data, pass `SavedRun(result, name, dataset)`."""
    write_atomically(path, pack(run if isinstance(run, SavedRun) else SavedRun(run) for run in runs))


def pack(runs: Iterable[SavedRun]) -> bytes:
    """A run file's content. A data set that several runs share is stored once."""
    index, buffer = Index(), io.BytesIO()
    stored: dict[str, int] = {}
    notes: list[str] = []
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as file:
        archive = Archive(file)

        def number_of(dataset: Dataset) -> int:
            entry = DatasetEntry.model_validate(dataset)
            key = digest(dataset.key, entry.model_dump())
            if key not in stored:
                index.datasets.append(entry)
                stored[key] = len(index.datasets)
                write_dataset(archive, f"data/{stored[key]}", dataset)
            return stored[key]

        for number, run in enumerate(runs, start=1):
            result = run.result
            verdict(result)  # as on opening
            if run.dataset and not run.is_consistent:
                raise HalflabelError(f"The data to store, {run.dataset.name}, is not the data that the run used.")
            data = run.as_read
            fields = vars(result) | {"name": run.name, "dataset": data and number_of(data), "coverage": run.coverage}
            fields |= {"experiment": result.experiment.to_json(), "models": result.models.items()}
            index.runs.append(RunEntry.model_validate(fields | {"tables": result.tables.keys()}))
            for name, frame in result.tables.items():
                archive.write_table(f"runs/{number}/{name}", frame)
            if run.edits:
                archive.write_table(f"runs/{number}/page-labels", edits_table(run.edits))
            notes += [*result.notes, *result.data.notes, *(data.notes if data else ())]
        told = dict.fromkeys(note for note in notes if isinstance(note, Message) and (note.flag or note.key))
        index.messages = [(note.plain, note.flag, note.key) for note in told]
        if not index.runs:
            raise HalflabelError("There is no run to save.")
        archive.write_json(INDEX, index.model_dump())
    return buffer.getvalue()


def is_run_file(source: str | os.PathLike[str] | bytes) -> bool:
    """Whether it is a zip with a run file's index. Other zips hold data."""
    if not isinstance(source, bytes) and not os.path.isfile(source):  # noqa: PTH113  # a pipe can be read only once
        return False
    try:
        with ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as file:
            return INDEX in file.namelist()
    except (BadZipFile, OSError, NotImplementedError, ValueError):
        return False


def open_runs(source: str | os.PathLike[str] | bytes) -> list[SavedRun]:
    """The runs in a run file, given by path or content."""
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:  # noqa: PTH123
        try:
            return _runs(Archive(ZipFile(file)))
        except HalflabelError:
            raise
        except (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError) as error:
            raise HalflabelError("This is not a run file, or it is damaged or cut off. Use another copy.") from error
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise HalflabelError(f"This run file is damaged: {_damage(error)[:200]}. Use another copy.") from error


def _damage(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"its {error.title.lower()} is wrong at {'.'.join(map(str, error.errors()[0]['loc']))}"
    return str(error) if isinstance(error, ValueError) else "a part of it is missing or misplaced"


def _runs(archive: Archive) -> list[SavedRun]:
    index = _index(archive)
    messages: dict[str, str] = {note: note for note in (Message(*parts) for parts in index.messages)}

    def with_messages(noted: Noted) -> Noted:
        lists = [name for name in ("notes", "cautions") if hasattr(noted, name)]
        told: dict[str, Any] = {name: tuple(messages.get(n, n) for n in getattr(noted, name)) for name in lists}
        return dataclasses.replace(noted, **told)

    datasets = [read_dataset(archive, f"data/{number}", entry) for number, entry in enumerate(index.datasets, start=1)]
    datasets, runs = list(map(with_messages, datasets)), []
    for number, entry in enumerate(index.runs, start=1):
        result, labels = _result(archive, f"runs/{number}", entry), f"runs/{number}/page-labels"
        result = dataclasses.replace(with_messages(result), data=with_messages(result.data))
        edits = edits_in(archive.read_table(labels, COLUMNS)) if f"{labels}.csv" in archive else ()
        dataset = datasets[entry.dataset - 1] if entry.dataset else None
        runs.append(SavedRun.of(result, entry.name, dataset, edits, entry.coverage))
        if not runs[-1].is_consistent:
            raise ValueError("the data in it is not the data that its runs used")
    if not runs:
        raise ValueError("it holds no run")
    return runs


def _index(archive: Archive) -> Index:
    index = archive.read_json(INDEX) if INDEX in archive else None
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise HalflabelError("This zip is not a Halflabel run file. To open data, use the Data page or `load`.")
    if index["version"] > VERSION:
        raise HalflabelError(
            f"This run file has format version {index['version']}, and this Halflabel reads up to {VERSION}. "
            "Update Halflabel to open it."
        )
    return Index.model_validate(migrated(index))


def _result(archive: Archive, folder: str, entry: RunEntry) -> Result:
    if (method := entry.experiment["method"]) not in METHODS:
        raise HalflabelError(f"This run used the method {method!r}, which this Halflabel lacks. Update Halflabel.")
    tables = {}
    for name, types in TABLES.items():  # a table that came after the file was saved is empty
        tables[name] = table(name, [archive.read_table(f"{folder}/{name}", types)] if name in entry.tables else [])
    tables["metrics"] = tables["metrics"][tables["metrics"]["metric"].isin(METRICS)]  # a later release's may follow
    result = Result(
        experiment=experiment_for(entry.experiment, entry.values, set(tables["tuning"]["setting"])),
        data=dataclasses.replace(entry.data, roles=checked(entry.data.roles)),
        models=dict(entry.models),
        tables=tables,
        **entry.model_dump(include={"values", "main_metric", "versions", "notes", "planned", "traits"}),
    )
    if set(tables["metrics"].query("metric == @result.main_metric")["model"]) != set(result.models):
        raise ValueError("its scores do not fit its models")
    if len(tables["predictions"]) != tables["splits"]["test"].sum() * len(result.data.labels):
        raise ValueError("its predictions do not fit its splits")
    verdict(result)  # what cannot be judged cannot be shown either
    return result
