"""Writes workspace-1.zip. Run it with Halflabel 0.2 on the path: PYTHONPATH=OLD python make_old_workspace.py"""

# isort: skip_file
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from engine import Experiment, load, run
from engine.data.loading import Upload
from pages.session import workspace
from pages.session.state import Session
from pages.session.upload import Reading, with_roles
from pages.session.work import Work


def upload(tab, seed, **roles):
    """Counts with genes in rows, and a sheet that leaves every third sample blank."""
    counts = np.random.default_rng(seed).integers(3000, size=(15, 24))
    matrix = ["gene," + ",".join(f"S{n}" for n in range(24))]
    matrix += [f"G{gene}," + ",".join(map(str, row)) for gene, row in enumerate(counts)]
    sheet = ["sample,condition", *(f"S{n},{('normal', 'tumour', '')[n % 3]}" for n in range(24))]
    files = [Upload(f"counts{seed}.csv", "\n".join(matrix).encode()), Upload("sheet.csv", "\n".join(sheet).encode())]
    tab.work.reading = with_roles(Reading(files), roles)
    tab.use_dataset(tab.work.reading.dataset)


def keep(tab, root, data, sample, label):
    tab.edit_labels([(sample, label, 1)], "typed")
    result = run(tab.dataset, Experiment("sml-svm", repeats=1), detailed=False)
    tab.work.add_run(result, f"On {tab.dataset.name}", pinned=True)
    workspace.save(tab.work, root, tab.dataset.name, {"data": data, "method": "sml-svm", "repeats": "1"})
    pinned = [listed.name for listed in tab.work.runs]
    return {"fingerprint": tab.dataset.fingerprint, "label": [sample, label], "runs": pinned}


with tempfile.TemporaryDirectory() as folder:
    root, tab, expected = Path(folder), Session(Work("old")), {}
    upload(tab, 1)
    expected["counts1"] = keep(tab, root, "upload", "S2", "tumour")
    upload(tab, 2, log_cpm=True, positive="normal")
    expected["counts2"] = keep(tab, root, "upload", "S5", "normal")
    tab = Session(Work("samples"))
    tab.use_dataset(load("wdbc"))
    expected["wdbc"] = keep(tab, root, "wdbc", tab.dataset.ids[0], "benign")
    tab = Session(Work("run file"))
    upload(other := Session(), 3)
    tab.use_dataset(other.dataset)  # as from a run file: data, and no files
    expected["counts3"] = keep(tab, root, "upload", "S8", "tumour")
    (root / "expected.json").write_text(json.dumps(expected, indent=1))
    shutil.make_archive(str(Path(__file__).with_name("workspace-1")), "zip", root)
