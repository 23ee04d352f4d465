import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# What each marker needs. CI has all of it, and there a skip is a failure.
AVAILABLE = {
    "public_data": bool(os.environ.get("HALFLABEL_DATA")),
    "browser": bool(shutil.which("chromium") and find_spec("playwright")),
    "proxy": bool(shutil.which("nginx") and shutil.which("openssl")),
    "esm_model": bool(find_spec("torch") and find_spec("transformers")),
    "install": bool(find_spec("uv")),
    "cluster": bool(find_spec("distributed")),
}
# Slow enough that CI runs their tests once, in its plain environment, unless one needs something above.
SLOW = ("algorithms/", "compare/", "evaluation/", "methods/", "pages/", "test_architecture.py")
SLOW += ("predict/test_command.py", "predict/test_predict.py", "predict/test_status.py")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(config, items):
    for item in items:
        slow = item.path.relative_to(Path(__file__).parent).as_posix().startswith(SLOW)
        if slow and not any(map(item.get_closest_marker, AVAILABLE)):
            item.add_marker(pytest.mark.plain)


def pytest_runtest_setup(item):
    for marker, available in AVAILABLE.items():
        if item.get_closest_marker(marker) and not available:
            pytest.skip(f"needs {marker}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    must_run = os.environ.get("HALFLABEL_NO_SKIPS") or item.get_closest_marker("plain")
    if report.skipped and not hasattr(report, "wasxfail") and must_run:
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def public_data():
    return Path(os.environ["HALFLABEL_DATA"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)
