"""A real Dask cluster on loopback, started with the commands that the manual gives."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine import Cancelled, Experiment, HalflabelError, progress, run, sweep
from engine.cli import main
from engine.comparison.points import RunCall
from engine.execution import cluster as cluster_module
from engine.execution import workers

from .helpers import ROOT, Held, blobs, cancel_once_started, numbers, wait_for

QUICK = Experiment("ssrvm", repeats=2, missing=0.5)


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}

    def start(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def grow(self, count):
        from distributed import Client

        while len(self.workers) < count:
            worker = self._dask("worker", self.address, "--nthreads", "1", "--no-nanny")
            self.workers[worker.pid] = worker
        with Client(self.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == count)

    def stop_worker(self, pid):
        worker = self.workers.pop(pid)
        worker.kill()
        worker.wait()

    def _dask(self, *arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *loopback],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.start()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.mark.cluster
def test_two_dask_workers_give_the_numbers_of_one_core(running, capsys):
    running.grow(2)
    command = ["sweep", "wdbc", "--method", "dawha", "--repeats", "2", "--vary", "missing=0.5,0.7,0.9", "--json"]
    rows = []
    for where in (["--scheduler", running.address], ["--jobs", "2"], ["--jobs", "1"]):
        assert main([*command, *where]) == 0
        rows.append(json.loads(capsys.readouterr().out)["rows"])
    assert len(rows[0]) > 3
    assert rows[0] == rows[1] == rows[2]


@pytest.mark.cluster
def test_a_cancel_stops_the_work_on_the_cluster(running, tmp_path):
    running.grow(2)
    with pytest.raises(Cancelled), progress.watching(cancel_once_started(tmp_path)):
        workers.run_all([Held(blobs(), QUICK, folder=tmp_path)] * 4, print, scheduler=running.address)
    wait_for((tmp_path / "cancelled").exists)


@pytest.mark.cluster
def test_a_cluster_with_another_version_is_refused(running, monkeypatch):
    running.grow(2)
    monkeypatch.setattr(cluster_module, "__version__", "99.0")
    with pytest.raises(HalflabelError, match=r"scheduler needs Halflabel 99\.0 and has \d"):
        sweep(blobs(), QUICK, {"missing": [0]}, scheduler=running.address)


@pytest.mark.cluster
def test_the_numbers_are_the_same_when_a_worker_is_stopped_midway(running, tmp_path, monkeypatch):
    running.grow(2)
    data, vary, task = blobs(), {"rounds": range(8)}, RunCall
    expected = sweep(data, QUICK, vary, jobs=1)

    def held_from_the_third(dataset, experiment, *rest):
        return (
            Held(dataset, experiment, folder=tmp_path)
            if experiment.values["rounds"] >= 2
            else task(dataset, experiment)
        )

    monkeypatch.setattr(sys.modules["engine.comparison.sweep"], "RunCall", held_from_the_third)
    seen = []
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(sweep, data, QUICK, vary, scheduler=running.address, on_point=seen.append)
        wait_for(lambda: seen and any(tmp_path.glob("started-*")))
        running.stop_worker(int(next(tmp_path.glob("started-*")).name.removeprefix("started-")))
        assert not future.done()
        (tmp_path / "go").touch()
        assert numbers(future.result()) == numbers(expected)
    assert expected.results[0].summary().equals(run(data, QUICK.changed({"rounds": 0})).summary())


@pytest.mark.cluster
def test_a_lost_scheduler_ends_the_sweep_with_a_message(tmp_path):
    cluster = Cluster(tmp_path)
    try:
        cluster.start()
        cluster.grow(1)

        def stop_scheduler(_):
            if any(tmp_path.glob("started-*")):
                cluster.scheduler.kill()

        with pytest.raises(HalflabelError, match="stopped answering"), progress.watching(stop_scheduler):
            workers.run_all([Held(blobs(), QUICK, folder=tmp_path)], print, scheduler=cluster.address)
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.mark.cluster
def test_a_scheduler_that_does_not_answer_gets_a_message(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(HalflabelError, match="No Dask scheduler answers"):
            sweep(blobs(), QUICK, {"missing": [0]}, scheduler=f"127.0.0.1:{silent.getsockname()[1]}")


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(HalflabelError, match=r"\[dask\]"):
        sweep(blobs(), QUICK, {"missing": [0]}, scheduler="never used")
