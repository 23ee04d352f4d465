"""The command `predict`."""

import argparse
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.roles import ROLES, flag
from ..errors import HalflabelError
from .data import add_data_arguments, load_from
from .outputs import TABLE, check_outputs, ending_of, write_table
from .settings import add_settings_arguments, experiment_from, progress_bar

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..evaluation.experiment import Experiment
    from ..prediction.predict import Prediction


def _predict(arguments: argparse.Namespace) -> None:
    from ..data.loading import load_like
    from ..prediction.candidates import checked_coverage
    from ..prediction.predict import predict

    outputs = {
        "--out": (arguments.out, (*TABLE, ".h5ad")),
        "--label-next": (arguments.label_next, TABLE),
        "--check-labels": (arguments.check_labels, TABLE),
        "--markers": (arguments.markers, (*TABLE, ".rnk", ".zip")),
    }
    check_outputs(outputs, [*arguments.data, arguments.test, *arguments.new])
    coverage, cells = checked_coverage(arguments.coverage), _file_to_annotate(arguments)
    dataset, experiment = _to_learn_from(arguments)
    if arguments.markers and ending_of(arguments.markers) == ".rnk" and not _two_classes(dataset):
        raise HalflabelError(
            "A .rnk file sets one class against another. For a .rnk per class, end --markers with .zip."
        )
    new = load_like(dataset, *arguments.new) if arguments.new else None
    with progress_bar("Predicting") as on_progress:
        found = predict(dataset, experiment, new=new, coverage=coverage, on_progress=on_progress)
    written = _write(found, arguments, cells)
    print("\n\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in [*written, *_summary(found)]))
    print()
    for note in (*dataset.notes, *(new.notes if new else ()), *found.notes):
        if note not in found.cautions:
            print(f"- {note}")


def _two_classes(dataset: "Dataset") -> bool:
    return len(dataset.label_names) == 2 and not dataset.kind.multilabel


def _file_to_annotate(arguments: argparse.Namespace) -> Path | None:
    if ending_of(arguments.out) != ".h5ad":
        return None
    cells = [Path(name) for name in arguments.new or arguments.data if name.lower().endswith(".h5ad")]
    if len(cells) != 1:
        raise HalflabelError(
            "--out writes an .h5ad file as a copy of yours, so the samples to predict must come from one .h5ad file. "
            "End its name with .csv or .xlsx."
        )
    return cells[0]


def _to_learn_from(arguments: argparse.Namespace) -> tuple["Dataset", "Experiment"]:
    from ..storage.reusing import run_with_data
    from ..storage.run_file import is_run_file, open_runs

    first, *others = arguments.data
    if not is_run_file(first):
        if not arguments.method:
            raise HalflabelError("Choose a method with --method, such as consensus. See `halflabel methods`.")
        experiment = experiment_from(arguments)
        return load_from(arguments), experiment
    if needless := [*others, *(flag(name) for name in ROLES if getattr(arguments, name) is not None)]:
        raise HalflabelError(
            f"A run file brings its data and how that was read, so leave out {needless[0]}. "
            "Give new samples with --new."
        )
    dataset, saved = run_with_data(open_runs(first))
    return dataset, experiment_from(arguments, saved)


def _write(found: "Prediction", arguments: argparse.Namespace, cells: Path | None) -> list[str]:
    """Write every output, and say so."""
    from ..storage.annotating import write_annotated
    from ..storage.writing import drafted

    unknown = int(found.table["known"].isna().sum())
    said = [
        f"Wrote {len(found.table):,} predictions to {arguments.out}; "
        f"{unknown:,} of them are for labels that were not known."
    ]
    if cells:
        with drafted(arguments.out) as draft, draft.open("w+b") as file:
            columns = write_annotated(cells, file, found.table, found.training.asked)
        said[0] += f" It is a copy of {cells.name} whose obs also holds {', '.join(columns[:8])} and more."
    else:
        write_table(arguments.out, found.table)
    for path, table in ((arguments.label_next, found.label_next), (arguments.check_labels, found.check_labels)):
        if path:
            write_table(path, table)
    if arguments.markers:
        said.append(_write_markers(found, arguments.markers))
    return said


def _write_markers(found: "Prediction", path: Path) -> str:
    from ..prediction.markers import CAVEAT
    from ..reporting.gsea import class_rnk, rnk_archive
    from ..storage.writing import write_atomically

    if ending_of(path) == ".rnk":
        dataset = found.training.dataset
        positive = dataset.label_names[dataset.positive]
        write_atomically(path, class_rnk(found.markers, positive).encode())
        return f"In {path}, a positive score means higher in {positive}. {CAVEAT}"
    if ending_of(path) == ".zip":
        write_atomically(path, rnk_archive(found.markers))
    else:
        write_table(path, found.markers)
    return CAVEAT


def _summary(found: "Prediction") -> list[str]:
    from ..prediction.table import status_counts

    lines = [*(f"Caution: {caution}" for caution in found.cautions), found.expect]
    if counts := status_counts(found.table):
        listed = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        lines.append(f"Of the predictions for unknown labels: {listed}.")
    lines += [found.candidates_mean, found.confidence_means]
    if len(found.label_next):
        lines.append(f"Label these next: {', '.join(found.label_next['id'])}.")
    if len(firm := found.check_labels[found.check_labels["firm"]]):
        first = ", ".join(firm["id"].drop_duplicates()[:10])
        lines.append(f"Check these labels: {first}. Firmly contradicted: {len(firm):,} in all.")
    return lines


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="fit on all known labels and predict the rest",
        description="DATA may also be a run file that was saved with its data, which brings its settings.",
    )
    add_data_arguments(parser)
    add_settings_arguments(parser, method_required=False)
    add = parser.add_argument
    add(
        "--new",
        action="append",
        default=[],
        metavar="FILE",
        help="predict this file's samples instead; repeat it for the file's companions",
    )
    table = {"type": Path, "metavar": "TABLE.csv"}
    add("--out", required=True, **table, help="write the predictions: .csv, .tsv, .xlsx, or a copy of your .h5ad")
    add("--coverage", default="0.9", metavar="SHARE", help="how often the candidates include the truth (default 0.9)")
    add("--markers", **table, help="write each class's up and down features; a .zip holds a signed .rnk per class")
    add("--label-next", **table, help="write the samples most worth labelling")
    add("--check-labels", **table, help="write the known labels, the most doubtful first")
    parser.set_defaults(handle=_predict)
