"""The engines' processes: where they write, and what happens when one of them, or their parent, dies."""

import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import avrl
import pytest
from envs.playing import FORWARD, act, all_gone, engines_under, eventually, record, same, steps

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses ps and signals")

PARENT = "import avrl; env = avrl.make('doom', 2, workers=1); env.reset(); print(flush=True); input()"


def test_nothing_is_written_to_the_working_folder_or_left_behind(tmp_path, monkeypatch):
    work, scratch = tmp_path / "work", tmp_path / "my temp"
    work.mkdir(mode=0o555)
    scratch.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    variables = dict(os.environ)
    env = avrl.make("doom", 2)
    record(env, 2)
    engines = engines_under()
    assert len(engines) == 2
    env.close()
    env.close()
    assert all_gone([*engines, *engines.values()])
    assert not list(work.iterdir()) and not list(scratch.iterdir()) and os.environ == variables
    with pytest.raises(avrl.UsageError, match="closed"):
        env.step()


@pytest.mark.parametrize("worker_too", [False, True])
def test_no_engine_outlives_a_killed_parent(tmp_path, worker_too):
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    command = ["nohup", sys.executable, "-c", PARENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables) as parent:
        parent.stdout.readline()
        engines = engines_under(parent.pid)
        if worker_too:
            os.kill(next(iter(engines.values())), signal.SIGKILL)
        parent.kill()
    assert len(engines) == 2 and all_gone([*engines, *engines.values()])
    assert worker_too or eventually(lambda: not list(tmp_path.iterdir()))


@pytest.mark.parametrize(("victim", "interrupted"), [("engine", [0]), ("worker", [0, 1])])
def test_an_engine_that_dies_is_replaced_and_its_episode_interrupted(victim, interrupted, caplog):
    with closing(avrl.make("doom", 2, workers=1)) as env:
        expected = record(env, 5)
        engine, worker = min(engines_under().items())
        os.kill(engine if victim == "engine" else worker, signal.SIGKILL)
        assert all_gone([engine])
        going, done = act(env, FORWARD)
        assert done.agent_id.tolist() == interrupted and done.interrupted.all() and not done.reward.any()
        assert len(going) == 2 and len(engines_under()) == 2 and "engine died" in caplog.text
        assert not len(act(env, FORWARD)[1])
        env.reseed(0)
        assert same(record(env, 5), expected)


def test_a_reset_replaces_an_engine_that_died():
    with closing(avrl.make("doom", 1)) as env:
        expected = record(env, 2)
        (engine,) = engines_under()
        os.kill(engine, signal.SIGKILL)
        env.reseed(0)
        assert same(record(env, 2), expected)


def test_engines_outlive_the_thread_that_made_them():
    with ThreadPoolExecutor(1) as thread:
        env = thread.submit(avrl.make, "doom", 1).result()
    with closing(env):
        engines = engines_under()
        record(env, 3)
        assert engines_under() == engines and not len(steps(env)[1])


@pytest.mark.skipif(sys.platform != "linux", reason="hides OpenAL from Linux's loader")
def test_without_openal_it_stops_with_the_install_command(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "libopenal.so.1").touch()  # the loader gives up at an empty file
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    with pytest.raises(avrl.UsageError, match="conda install -c conda-forge openal-soft"):
        avrl.make("doom", 2)
    assert not engines_under()
    with closing(avrl.make("doom", 1, audio="distance")) as env:
        assert record(env, 0)[0].std() > 0
