"""Short forms of the fault script's trials. Each raises if Evalsite breaks a promise."""

import signal

import pytest

from benchmarks.faults import crowding, filling, stopping
from benchmarks.faults.instance import DEFAULT, SHARED, Failure, Instance, deployed
from benchmarks.faults.load import Load, check_files, check_runs
from benchmarks.faults.services import wait_for
from benchmarks.faults.storage import SLOW


@pytest.fixture(params=[DEFAULT, SHARED])
def set_up(request):
    if request.param == SHARED:
        request.getfixturevalue("with_services")
    return request.param


def test_kills_lose_nothing(set_up):
    assert stopping.kills(set_up, times=3)["runs"] > 0


def test_a_crashing_job_fails_alone():
    figures = stopping.crashing_job(DEFAULT, cap=2, others=1)
    assert (figures["crashes"], figures["sessions"]) == (2, 2)


def test_a_crowd_gets_no_error_and_no_duplicate(set_up):
    figures = crowding.crowd(set_up, rounds=2)
    assert (figures["uploads accepted"], figures["processes that did jobs"]) == (16, 2 if set_up == SHARED else 1)


def test_redis_and_postgres_may_restart(with_services):
    assert stopping.restarts(times=1)["uploads accepted"] >= 8


def test_a_backup_under_load_restores(with_services):
    assert crowding.backup_under_load(DEFAULT, times=1)["runs"] >= 40


@pytest.mark.parametrize("part", ["SQLite", "storage", "temporary folder"])
def test_a_full_disk_is_said_and_does_no_damage(part):
    try:
        assert filling.full_disk(part)["refused with 507"] == 3
    except filling.CannotMount as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_restart_does_not_wait_out_the_lease(how):
    settings = {"EVALSITE_JOB_LEASE_SECONDS": "3600", "EVALSITE_STORAGE": "benchmarks.faults.storage.Crashing"}
    tries = "1" if how == signal.SIGTERM else "2"  # Being told to stop costs no try.
    with deployed(DEFAULT, EVALSITE_JOB_MAX_TRIES=tries, **settings) as instance:
        load = Load(instance)
        load.send([1], remark=SLOW)
        wait_for(lambda: load.unfinished()[0]["status"] == "running", "the job to start")
        instance.processes[0].stop(how)
        assert instance.revive() == 1
        assert load.audit()["runs"] == 2


def test_a_worker_needs_no_broker(tmp_path):
    instance = Instance(tmp_path)
    instance.token = instance.run("token", "create", "ci", "--role", "editor").strip()
    with instance.process("serve", "--port", str(instance.port), "--workers", "0").running():
        load = Load(instance)
        load.send([1])
        assert load.unfinished()[0]["status"] == "queued"
        with instance.process("worker").running():
            assert load.audit()["runs"] == 2


def test_the_audit_can_fail(tmp_path):
    runs = [{"name": "session-1", "judge": judge} for judge in ("reported", "rules")]
    check_runs(runs, {1})
    with pytest.raises(Failure, match="lost"):
        check_runs(runs, {1, 2})
    with pytest.raises(Failure, match="duplicates"):
        check_runs([*runs, runs[0]], {1})
    (tmp_path / "originals/1/ab").mkdir(parents=True)
    (tmp_path / "originals/1/ab/abc").write_text("cut sho")
    with pytest.raises(Failure, match="damaged"):
        check_files(tmp_path)
