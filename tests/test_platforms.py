"""What differs on Windows and macOS, as far as Linux can play their part."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from threading import Event

import avrl
import pytest
from avrl import files
from avrl.cli import installation
from avrl.studies import job as jobs
from avrl.studies.reproduce import prepare
from avrl.training.folder import Run
from envs.playing import free_port
from mlagents_envs import env_utils


def test_on_macos_a_player_starts_though_it_is_no_app(monkeypatch):
    monkeypatch.setattr(env_utils, "get_platform", lambda: "darwin")
    assert env_utils.validate_environment_path(shutil.which("avrl-rooms")) is None
    game = avrl.make("avrl-rooms", 3, base_port=free_port(2), worker_id=1)
    game.reset()
    assert len(game.get_steps("Seeker?team=0")[0]) == 3
    game.close()


def test_on_windows_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    refusals, replace = iter(range(3)), os.replace

    def reluctant(draft, path):
        if next(refusals, None) is not None:
            raise PermissionError
        replace(draft, path)

    monkeypatch.setattr(os, "replace", reluctant)
    monkeypatch.setattr(sys, "platform", "win32")
    files.write_atomically(tmp_path / "model.onnx", b"new")
    assert (tmp_path / "model.onnx").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("platform", "path", "quoted"),
    [
        ("win32", r"results\ppo", r"results\ppo"),
        ("win32", r"results\a&b c", r'"results\a&b c"'),
        ("linux", "a b", "'a b'"),
    ],
)
def test_a_printed_command_suits_the_shell(monkeypatch, platform, path, quoted):
    path = Path(path)
    monkeypatch.setattr(sys, "platform", platform)
    assert files.quoted(path) == quoted


@pytest.fixture
def job(tmp_path):
    (tmp_path / "mine.yaml").write_text("conditions: {a: {steps: 1000000, options: {camera_size: 8}}}")
    return prepare(str(tmp_path / "mine.yaml"), tmp_path, [], [1], None, False)[0][0]


@pytest.mark.slow
def test_a_study_s_worker_saves_when_stopped_with_no_signal_and_no_pipe_to_wait_on(tmp_path, job, monkeypatch):
    monkeypatch.delattr(subprocess.Popen, "send_signal")
    stop = Event()
    for _ in jobs.attempt(job, tmp_path / "run", stop):
        stop.set()
    assert 0 < Run(tmp_path / "run").steps()["Seeker"] < 200_000 and not (tmp_path / "run/job.stop").exists()


@pytest.mark.parametrize(("status", "error"), [(1, jobs.JobKilledError), (jobs.FAILED, jobs.JobError)])
def test_on_windows_a_killed_worker_is_told_from_one_that_failed(tmp_path, job, monkeypatch, status, error):
    start = subprocess.Popen

    def as_windows(command, creationflags, **streams):
        assert creationflags == 0x200 and streams["stdin"] == subprocess.DEVNULL
        return start([sys.executable, "-c", f"raise SystemExit({status})"], **streams)

    monkeypatch.setattr(subprocess, "Popen", as_windows)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(jobs.JobError) as raised:
        list(jobs.attempt(job, tmp_path / "run", Event()))
    assert raised.type is error


def test_ml_agents_from_its_repository_passes_the_check(monkeypatch):
    version = installation.version
    monkeypatch.setattr(installation, "version", lambda name: "1.2.0.dev0" if name == "mlagents" else version(name))
    assert "mlagents 1.2.0.dev0" in installation._versions()
