import ast
import json
import os
import shutil
import subprocess
import sys
from importlib.util import resolve_name

from engine.methods import METHODS

from .docs import ROOT, examples

PAGES = [ROOT / "app.py", *ROOT.glob("pages/**/*.py")]
OWN_FILES = {method.estimator.__module__ for method in METHODS.values()}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    """Every name that the file imports, in full, wherever the import stands."""
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_only_its_own_file_knows_a_method():
    engine = [path for path in ROOT.glob("engine/**/*.py") if not path.is_relative_to(ROOT / "engine/methods")]
    engine.remove(ROOT / "engine/comparison/papers.py")  # each paper's own experiments
    engine.remove(ROOT / "engine/storage/migrations.py")  # the settings that earlier releases had
    for path in [*PAGES, *engine]:
        assert not {node.value for node in nodes(path) if isinstance(node, ast.Constant)} & METHODS.keys(), path
        assert not [name for name in imports(path) if name.startswith(tuple(OWN_FILES))], path


def test_a_sixth_method_is_one_file_and_one_line(tmp_path):
    """The docs' example joins a copy of the project, where it must pass the contract and draw on the Run page."""
    for name in ("engine", "pages", "sample_data", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "engine/methods/centroids.py").write_text(*examples("docs/architecture.md", "python"), encoding="utf-8")
    registry = tmp_path / "engine/methods/__init__.py"
    registry.write_text(registry.read_text().replace("_MODULES = (\n", '_MODULES = (\n    "centroids",\n'))

    tests = ["tests/methods/test_contract.py", "tests/pages/test_run_page.py", "tests/test_figures.py"]
    tests += ["tests/playground/test_film.py"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", "centroids", *tests],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout  # it is 5 if no test was found


NEW_KINDS = {
    "evaluation/splits": """
import numpy as np
from .split import Split

def last_rows(samples, sizes, rng):
    return [samples.testing(np.arange(len(samples.Y)) >= (1 - sizes.test_size) * len(samples.Y))]

SPLIT = Split("last", "the last rows", "the last {test_size} of the rows", last_rows, options=("test_size",))
""",
    "methods/baselines": """
from .baseline import Baseline
from .linear import Linear

BASELINE = Baseline("again", "Again", "another regression", "A regression once more.", lambda kind: Linear)
""",
}


def test_a_split_and_a_baseline_are_one_file_and_one_line_each(tmp_path):
    for name in ("engine", "sample_data"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for folder, code in NEW_KINDS.items():
        (tmp_path / "engine" / folder / "new.py").write_text(code)
        registry = tmp_path / "engine" / folder / "__init__.py"
        registry.write_text(registry.read_text().replace("_MODULES = (\n", '_MODULES = (\n    "new",\n'))

    words = "-m engine.cli run wdbc --method dawha --split last --repeats 1 --report report.html --out run.zip --json"
    done = subprocess.run([sys.executable, *words.split()], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["metrics"]["again"]["accuracy"]["mean"] > 0.9
    assert "tested on the last 30% of the rows" in (tmp_path / "report.html").read_text(encoding="utf-8")
