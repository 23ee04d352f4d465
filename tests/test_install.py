"""The package as users get it: built, installed in a new environment, and used from another folder."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from engine import Experiment, load, run
from engine.methods import METHODS

from .browser.driving import ROOT, chromium, new_page, serving

pytestmark = [pytest.mark.install, pytest.mark.browser]
METHOD = next(method for method in METHODS.values() if method.tasks[0] == "classes")
SHIPPED = ("app.py", "requirements.txt", "engine", "pages", "sample_data", ".streamlit")


def call(*words, folder=None):
    done = subprocess.run([str(word) for word in words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*words):
    return call(sys.executable, "-m", "uv", *words)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it is now, committed to a repository of its own, where building leaves nothing behind."""
    folder = tmp_path_factory.mktemp("source") / "halflabel"
    litter = shutil.ignore_patterns(".git", ".venv", "dist", "__pycache__", "*.egg-info", ".*_cache")
    shutil.copytree(ROOT, folder, ignore=litter)
    shutil.rmtree(folder / "build", ignore_errors=True)
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        call("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words, folder=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    uv("venv", "--python", sys.executable, folder)
    return folder


def test_the_wheel_holds_the_whole_product_and_nothing_else(repository, wheel):
    wanted = call("git", "ls-files", *SHIPPED, folder=repository).splitlines()
    held = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert set(held) == {f"halflabel/{name}" for name in wanted}
    assert wheel.stat().st_size < 9 * 2**20


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_and_dashboard_work_in_another_folder(source, repository, wheel, environment, tmp_path):
    package = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    uv("pip", "install", "--python", environment, "--reinstall-package", "halflabel", package)
    halflabel, sample = environment / "bin" / "halflabel", METHOD.guide.sample
    for name in ("engine.py", "pages.py"):  # a user's own files must not stand in for ours
        (tmp_path / name).write_text("raise SystemExit(3)")

    result = run(load(sample), Experiment(METHOD.key, repeats=2))
    expected = result.per_split("method").mean()
    printed = call(halflabel, "run", sample, "--method", METHOD.key, "--repeats", 2, "--json", folder=tmp_path)
    assert json.loads(printed)["metrics"]["method"][result.main_metric]["mean"] == pytest.approx(expected)

    if source == "git":  # it installs the files that the wheel does, so one visit to the dashboard is enough
        return
    problems, log = [], tmp_path / "log.txt"
    with serving(log, [halflabel], tmp_path) as (address, _), chromium() as browser:
        page = new_page(browser, address, problems)
        page.goto(f"/run?data={sample}&method={METHOD.key}&repeats=2")
        page.locator(".hl-verdict:not(:has(mark))").wait_for()
        assert page.locator(".hl-score b").inner_text() == f"{expected:.3f}"
        page.locator(".st-key-chart-curve .scatterlayer .trace").first.wait_for(state="attached")
    assert not problems  # statistics would leave loopback, so the packaged settings were found
    assert "Traceback" not in log.read_text()
