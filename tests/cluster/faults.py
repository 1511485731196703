"""The faults that the fault test injects. Each undoes itself, as a supervisor or operator would."""

import os
import signal
import time
from contextlib import suppress

import redis
from celery import Celery

from sim_worker.messages import WAKE_TASK
from sim_worker.worker import broker_options
from tests.sim_worker.gateway.fake_endpoint import Drop, Error, Say
from tests.support.server import descendants, is_alive, wait_for

LEASE_S = 6
ENGINES = ("sim_worker.engines.host", "sim_worker.worker.film_process")


class Model:
    """A model that says little, and whose endpoint can be made slow, flaky or dead."""

    def __init__(self, random):
        self.random, self.trouble, self.until = random, None, 0

    def suffer(self, trouble, seconds):
        self.trouble, self.until = trouble, time.monotonic() + seconds

    def __call__(self, call):
        text = "$interrupt$Pick up the mug from the counter." if len(call.turns) == 1 else "$done$"
        trouble = self.trouble if time.monotonic() < self.until else None
        if trouble == "dead":
            return Error(503)
        if trouble == "flaky" and self.random.random() < 0.5:
            return self.random.choice([Drop(), Error(500), Error(429)])
        return Say(text, delay_s=3 if trouble == "slow" else 0.3)


class Faults:
    def __init__(self, random, model):
        self.random, self.model = random, model

    def all(self):
        return [getattr(self, name) for name in dir(self) if name.startswith("fault_")]

    def pause(self, longest=2.0):
        time.sleep(self.random.uniform(0.2, longest))

    def fault_slow_endpoint(self):
        self.model.suffer("slow", 8)

    def fault_flaky_endpoint(self):
        self.model.suffer("flaky", 8)

    def fault_dead_endpoint(self):
        self.model.suffer("dead", 5)

    def kill_an_engine(self, roots):
        engines = [
            pid
            for root in roots
            for pid, line in descendants(root).items()
            if any(it in line for it in ENGINES)
        ]
        if not engines:
            return False
        with suppress(ProcessLookupError):
            os.kill(self.random.choice(engines), signal.SIGKILL)
        return True


class ClusterFaults(Faults):
    def __init__(self, random, model, cluster, services):
        super().__init__(random, model)
        self.cluster, self.services = cluster, services
        self.broker_url = cluster.settings["REDIS_URL"]

    def roots(self):
        return [process.process.pid for process in self.cluster.processes]

    def restart(self, process, how=signal.SIGKILL):
        process.stop(how)
        self.pause()
        process.start()
        process.wait_until_ready()

    def freeze(self, process, seconds):
        process.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        process.process.send_signal(signal.SIGCONT)

    def fault_kill_a_worker(self):
        self.restart(self.random.choice(self.cluster.workers))

    def fault_kill_a_web_process(self):
        self.restart(self.random.choice(self.cluster.webs))

    def fault_kill_the_queues_worker(self):
        self.restart(self.cluster.queue)

    def fault_kill_an_engine(self):
        return self.kill_an_engine(self.roots())

    def fault_freeze_a_worker_past_its_lease(self):
        self.freeze(self.random.choice(self.cluster.workers), LEASE_S * 1.5)

    def fault_flush_redis(self):
        with redis.Redis.from_url(self.broker_url) as client:
            client.flushall()

    def fault_restart_redis(self):
        self.restart(self.services.redis)

    def fault_crash_postgresql(self):
        # Its "immediate" stop: no checkpoint, and recovery from the log at the next start.
        self.restart(self.services.postgres, signal.SIGQUIT)

    def fault_take_storage_away(self):
        self.restart(self.services.objects)

    def fault_repeat_messages(self):
        with Celery(set_as_current=False) as app:
            app.conf.update(broker_options(self.broker_url))
            for _ in range(20):
                app.send_task(WAKE_TASK, queue="builtin")
                app.send_task("leaderboard.rank", [1], queue="web")


class EmbeddedFaults(Faults):
    def __init__(self, random, model, server):
        super().__init__(random, model)
        self.server = server

    def roots(self):
        return [self.server.process.pid]

    def kill_child(self, words):
        def found():
            return [
                pid for pid, line in descendants(self.server.process.pid).items() if words in line
            ]

        os.kill(wait_for(found, f"`{words}` to be restarted")[0], signal.SIGKILL)

    def fault_kill_the_worker(self):
        self.kill_child("egoboard.cli worker")

    def fault_kill_the_web_process(self):
        self.kill_child("serve web")

    def fault_kill_the_queues_worker(self):
        self.kill_child("serve queue")

    def fault_kill_an_engine(self):
        return self.kill_an_engine(self.roots())

    def fault_restart_everything(self):
        self.server.stop()
        self.server.start()

    def fault_kill_the_supervisor(self):
        children = descendants(self.server.process.pid)
        self.server.process.kill()
        self.server.process.wait()
        wait_for(lambda: not any(map(is_alive, children)), "the orphans to stop", 60)
        self.server.start()
