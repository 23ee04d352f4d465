"""The command `predict`."""

import argparse
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.roles import ROLES, flag
from ..errors import HalflabelError
from .data import add_data_arguments, load_from
from .outputs import REPORT, TABLE, check_outputs, ending_of, write_table
from .settings import add_settings_arguments, experiment_from, progress_bar

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..evaluation.experiment import Experiment
    from ..findings.enrichment import Enrichment
    from ..findings.gene_sets import GeneSets
    from ..findings.markers import Markers
    from ..prediction.predict import Prediction


def _predict(arguments: argparse.Namespace) -> None:
    from ..data.loading import load_like
    from ..findings.enrichment import enrichment
    from ..prediction.labelling import with_edits
    from ..prediction.predict import predict

    outputs = {
        "--out": (arguments.out, (*TABLE, ".h5ad")),
        "--label-next": (arguments.label_next, TABLE),
        "--check-labels": (arguments.check_labels, TABLE),
        "--markers": (arguments.markers, (*TABLE, ".rnk", ".zip")),
        "--enrichment": (arguments.enrichment, TABLE),
        "--report": (arguments.report, REPORT),
    }
    check_outputs(outputs, [*arguments.data, arguments.test, *arguments.new, arguments.gene_sets])
    cells = _file_to_annotate(arguments)
    dataset, experiment, options = _to_learn_from(arguments)
    _check_markers(arguments, with_edits(dataset, options.get("edits", ())))
    sets = _gene_sets(arguments, dataset)
    new = load_like(dataset, *arguments.new) if arguments.new else None
    with progress_bar("Predicting") as on_progress:
        found = predict(dataset, experiment, new=new, on_progress=on_progress, **options)
    said = [*_write(found, arguments, cells), *_summary(found)]
    if arguments.markers or arguments.contrast or arguments.report or sets:
        markers = found.classified.markers(arguments.contrast)
        enriched = enrichment(dataset, markers, sets) if sets else None
        said += _write_findings(found, markers, enriched, arguments)
    print("\n\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in said if line))
    print()
    for note in dict.fromkeys([*dataset.notes, *(new.notes if new else ()), *found.notes]):
        if note not in found.cautions:
            print(f"- {note}")


def _check_markers(arguments: argparse.Namespace, dataset: "Dataset") -> None:
    from ..findings.markers import checked_contrast

    if arguments.contrast:
        checked_contrast(dataset, arguments.contrast)
    two_classes = arguments.contrast or (len(dataset.label_names) == 2 and not dataset.kind.multilabel)
    if arguments.markers and ending_of(arguments.markers) == ".rnk" and not two_classes:
        raise HalflabelError(
            "A .rnk file sets one class against another. Name the two with --contrast or, for a .rnk per class, "
            "end --markers with .zip."
        )


def _gene_sets(arguments: argparse.Namespace, dataset: "Dataset") -> "GeneSets | None":
    """Read and matched before the fit. Where none are named, the bundled ones serve --enrichment and --report."""
    from ..findings.enrichment import matched_genes
    from ..findings.gene_sets import GO_HUMAN, are_genes, gene_sets, suit_go_human

    bundled = arguments.gene_sets == GO_HUMAN or (arguments.enrichment and not arguments.gene_sets)
    if bundled and not are_genes(dataset):
        raise HalflabelError(
            "These features do not look like genes. To test sets of them, give a GMT file.", flag="--gene-sets"
        )
    if not (arguments.gene_sets or arguments.enrichment or (arguments.report and suit_go_human(dataset))):
        return None
    sets = gene_sets(arguments.gene_sets or GO_HUMAN)
    matched_genes(dataset, sets)
    return sets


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


def _to_learn_from(arguments: argparse.Namespace) -> tuple["Dataset", "Experiment", dict[str, Any]]:
    """The data, the experiment, and the other arguments of `predict`."""
    from ..prediction.candidates import checked_coverage
    from ..storage.reusing import run_to_reuse
    from ..storage.run_file import is_run_file, open_runs

    first, *others = arguments.data
    options = {} if arguments.coverage is None else {"coverage": checked_coverage(arguments.coverage)}
    if not is_run_file(first):
        if not arguments.method:
            raise HalflabelError("Choose a method with --method, such as consensus. See `halflabel methods`.")
        experiment = experiment_from(arguments)
        return load_from(arguments), experiment, options
    if needless := [*others, *(flag(name) for name in ROLES if getattr(arguments, name) is not None)]:
        raise HalflabelError(
            f"A run file brings its data and how that was read, so leave out {needless[0]}. "
            "Give new samples with --new."
        )
    run = run_to_reuse(open_runs(first))
    assert run.as_read
    saved = run.result.experiment.changed({"missing": 0.0})  # it hid labels to test, and new samples deserve them all
    return run.as_read, experiment_from(arguments, saved), {"coverage": run.coverage, "edits": run.edits} | options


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
    return said


def _write_findings(
    found: "Prediction", markers: "Markers", enriched: "Enrichment | None", arguments: argparse.Namespace
) -> list[str]:
    from ..storage.writing import write_atomically

    said = [" ".join([markers.summary, *markers.sentences]).strip()]
    if arguments.markers:
        dataset = found.training.dataset
        first = arguments.contrast[0] if arguments.contrast else dataset.label_names[dataset.positive]
        said.append(_write_markers(markers, first, arguments.markers))
    if enriched:
        said += [" ".join(enriched.sentences), enriched.summary]
        if arguments.enrichment:
            write_table(arguments.enrichment, enriched.table)
    if arguments.report:
        from ..reporting.predictions import prediction_report

        write_atomically(arguments.report, prediction_report(found, arguments.contrast, enriched).encode())
        said.append(f"Wrote the report to {arguments.report}.")
    return said


def _write_markers(markers: "Markers", positive: str, path: Path) -> str:
    from ..reporting.gsea import class_rnk, rnk_archive
    from ..storage.writing import write_atomically

    if ending_of(path) == ".rnk":
        write_atomically(path, class_rnk(markers.table, positive).encode())
        return f"In {path}, a positive score means higher in {positive}."
    if ending_of(path) == ".zip":
        write_atomically(path, rnk_archive(markers.table))
    else:
        write_table(path, markers.table)
    return ""


def _summary(found: "Prediction") -> list[str]:
    from ..findings.classes import recall_sentence, with_confusions
    from ..findings.instances import drivers
    from ..prediction.table import status_sentence

    lines = [*(f"Caution: {caution}" for caution in found.cautions), found.expect]
    lines.append(recall_sentence(with_confusions(found.recall, found.confusions)))
    if statuses := status_sentence(found.table):
        lines.append(statuses)
    lines += [found.candidates_mean, found.confidence_means]
    if found.training.instance_scores is not None:
        lines.append(drivers(found.classified, found.training.instance_scores).sentence)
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
    add("--coverage", metavar="SHARE", help="how often the candidates include the truth (default 0.9)")
    add("--markers", **table, help="write each class's features, with p and q; a .zip holds a signed .rnk per class")
    add("--contrast", nargs=2, metavar="CLASS", help="set these two classes against each other, not each against all")
    add("--gene-sets", metavar="FILE.gmt|go-human", help="look for these sets among each class's markers")
    add("--enrichment", **table, help="write the sets that were found (default sets: go-human)")
    add("--report", type=Path, metavar="FILE.html", help="write a report with figures and a methods paragraph")
    add("--label-next", **table, help="write the samples most worth labelling")
    add("--check-labels", **table, help="write the known labels, the most doubtful first")
    parser.set_defaults(handle=_predict)
