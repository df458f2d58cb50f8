"""The engines' processes: where they write, and what happens when one of them, or their parent, dies."""

import mmap
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest import mock

import avrl
import pytest
from avrl.envs.doom import openal
from avrl.envs.doom.engine import Reports, Settings
from avrl.envs.doom.worker import _take_engines_along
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


@pytest.mark.slow
def test_after_ctrl_c_closing_does_not_wait_for_an_engine_that_hangs():
    with closing(avrl.make("doom", 1)) as env:
        env.reset()
        ((engine, worker),) = engines_under().items()
        os.kill(worker, signal.SIGSTOP)
        with mock.patch("pickle.load", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
            env.step()
    assert all_gone([engine, worker])


def test_pictures_need_an_engine_only_once_one_is_wanted():
    with closing(avrl.make("doom", 1)) as env:
        env.watch()
        record(env, 2)
        assert len(engines_under()) == 1
        env.picture(0)
        engines = engines_under()
    assert len(engines) == 2 and all_gone(engines)


def test_on_macos_openal_is_a_fallback_that_shadows_no_system_library(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("DYLD_FALLBACK_LIBRARY_PATH", "/theirs")
    variables = openal.variables(tmp_path)
    assert set(variables) == {"ALSOFT_CONF", "DYLD_FALLBACK_LIBRARY_PATH"}
    folders = variables["DYLD_FALLBACK_LIBRARY_PATH"].split(os.pathsep)
    assert folders[0] == f"{sys.prefix}/lib" and {"/opt/homebrew/opt/openal-soft/lib", "/theirs"} < set(folders)


def test_on_windows_workers_are_in_a_group_that_ctrl_c_does_not_reach(monkeypatch):
    start, flags = subprocess.Popen, []
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)

    def popen(*arguments, creationflags=0, **options):
        flags.append(creationflags)
        return start(*arguments, **options)

    monkeypatch.setattr(subprocess, "Popen", popen)
    avrl.make("doom", 1).close()
    assert flags[-1] == 0x200


def test_on_windows_a_worker_joins_a_job_that_ends_with_it(monkeypatch):
    win32, limits = mock.Mock(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE=0x2000), {"BasicLimitInformation": {"LimitFlags": 1}}
    win32.QueryInformationJobObject.return_value = limits
    monkeypatch.setattr(sys, "platform", "win32")
    with mock.patch.dict(sys.modules, win32api=win32, win32job=win32, fcntl=None):
        _take_engines_along()
    job = win32.CreateJobObject.return_value
    win32.SetInformationJobObject.assert_called_once_with(
        job, mock.ANY, {"BasicLimitInformation": {"LimitFlags": 0x2001}}
    )
    win32.AssignProcessToJobObject.assert_called_once_with(job, win32.GetCurrentProcess())
    job.Detach.assert_called_once()


def test_on_windows_reports_are_shared_by_name_with_no_file_to_leave_behind(tmp_path, monkeypatch):
    anonymous, named = mmap.mmap, {}
    monkeypatch.setattr(mmap, "mmap", lambda file, size, tagname: named.setdefault(tagname, anonymous(file, size)))
    monkeypatch.setattr(sys, "platform", "win32")
    settings = Settings("", {}, {}, ("HEALTH",), 80, 4, 11_025)
    ours, workers, others = (Reports.open(tmp_path / pool / "reports", settings, 2) for pool in "aab")
    workers.rewards[1] = 5
    assert ours.rewards.tolist() == [0, 5] and not others.rewards.any() and not list(tmp_path.iterdir())
