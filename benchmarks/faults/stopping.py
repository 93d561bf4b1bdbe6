"""Faults in which a process stops."""

import random
import re
import signal
import time

from benchmarks.faults.instance import SHARED, Instance, deployed, expect
from benchmarks.faults.load import Load, repeating
from benchmarks.faults.services import wait_for
from benchmarks.faults.storage import FATAL, SLOW

Figures = dict[str, object]


def _interrupted_jobs(instance: Instance) -> list[str]:
    """Return a job's id for each time that it lost its worker, from the processes' logs."""
    logs = "".join(log.read_text() for log in instance.folder.glob("process-*.log"))
    return re.findall(r"job (\d+) lost its worker", logs)


def _keep_busy(load: Load) -> None:
    if load.is_short_of(3):
        load.insist(load.fresh(10))


def _is_reading(load: Load) -> bool:
    return any(receipt["status"] == "running" for receipt in load.unfinished())


def kills(set_up: str, times: int = 21) -> Figures:
    """Each kill comes at a random time while uploads are unfinished, and takes the processes in turn."""
    chance = random.Random(1)
    with deployed(set_up) as instance:
        load = Load(instance)
        with repeating(lambda: _keep_busy(load), lambda: _keep_busy(load)):
            for number in range(times):
                time.sleep(chance.uniform(0.2, 3))
                wait_for(load.unfinished, "an upload to be under way")
                victim = instance.processes[-1 - number % len(instance.processes)]
                victim.stop(signal.SIGKILL)
                victim.start()
        figures = load.audit()
        interrupted = len(_interrupted_jobs(instance))
        expect(interrupted or times < 10, "No kill met a running job, so this shows nothing.")
        return {"kills": times, "tries interrupted": interrupted, **figures}


def restarts(times: int = 1) -> Figures:
    """Redis is killed and comes back empty, then hangs. PostgreSQL is stopped as if by a crash."""
    with deployed(SHARED) as instance:
        load, redis, postgres = Load(instance), instance.servers["redis"], instance.servers["postgres"]
        for _ in range(times):
            for fault in (signal.SIGKILL, signal.SIGSTOP):
                load.send(load.fresh(10))
                redis.process.send_signal(fault)
                for _ in range(3):
                    load.send(load.fresh(2))
                redis.stop(signal.SIGKILL)
                redis.start()
            load.settle()
        expect(set(load.statuses) == {202}, f"Uploads failed with Redis: {load.statuses}")
        slowest = load.slowest
        with repeating(lambda: _keep_busy(load)):
            for _ in range(times):
                wait_for(lambda: _is_reading(load), "an upload to be under way")
                postgres.stop(signal.SIGQUIT)
                status = instance.api("/uploads/1").status
                postgres.start()
                expect(status == 503, f"With no database, the API answered {status}.")
        expect(set(load.statuses) <= {202, 503}, f"Uploads failed with PostgreSQL: {load.statuses}")
        figures = {"Redis restarts": 2 * times, "slowest 202 meanwhile, s": round(slowest, 2), **load.audit()}
        expect(not instance.revive(), "A process of Evalsite's died.")
        return {**figures, "PostgreSQL restarts": times}


def crashing_job(set_up: str, cap: int = 5, others: int = 3) -> Figures:
    settings = {"EVALSITE_STORAGE": "benchmarks.faults.storage.Crashing", "EVALSITE_JOB_MAX_TRIES": str(cap)}
    with deployed(set_up, None, **settings) as instance:
        load, crashes = Load(instance), 0
        fatal = load.send(load.fresh(1), remark=FATAL).json()["id"]
        for _ in range(others):
            load.send(load.fresh(1), remark=SLOW)

        def has_ended() -> bool:
            nonlocal crashes
            crashes += instance.revive(may_crash=True)
            return load.is_short_of(1)

        wait_for(has_ended, "the uploads to end", 400)
        crashes += instance.revive()  # Another process may have ended the job before its last victim was counted.
        load.send(load.fresh(1))
        figures = load.audit(failing=[fatal])
        said = load.settle()[fatal]["problems"][0]["message"]
        expect((crashes, said) == (cap, f"It stopped its worker {cap} times."), f"After {crashes} crashes: {said}")
        beside = len(set(_interrupted_jobs(instance))) - 1
        return {"crashes": crashes, "jobs interrupted beside it": beside, **figures}
