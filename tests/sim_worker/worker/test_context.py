import threading
from contextlib import suppress

from egobench.chat import EndpointError
from sim_worker.messages import EpisodeJob, Failure
from sim_worker.worker.context import AttemptContext, play_episode
from tests.sim_worker.gateway.calling import HELLO
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, FakeEndpoint, Say


class Asking:
    def play(self, context, models):
        with suppress(EndpointError):
            models.assistant.complete(HELLO)
        return Failure(fault="endpoint", message="Stopped.", log="The end.")


def play(folder, stop, answers, time_limit_s):
    with FakeEndpoint(answers) as fake:
        assistant = fake.endpoint("http-json")
        job = EpisodeJob(task_id="T", taskpack="", assistant=assistant, addresses=LOOPBACK)
        return play_episode(
            Asking(), AttemptContext(job, folder, print, print, bytes, stop), time_limit_s
        )


def test_a_call_that_we_hang_up_on_is_not_the_endpoints_failure(tmp_path):
    stop = threading.Event()

    failure = play(tmp_path, stop, lambda call: stop.set() or Say("Hi.", delay_s=60), 60)

    assert failure.fault == "platform"


def test_stalling_until_the_time_limit_is_the_endpoints_failure(tmp_path):
    failure = play(tmp_path, threading.Event(), [Say("Hi.", delay_s=60)], time_limit_s=1)

    assert failure.fault == "endpoint"
    assert "waiting for the endpoint" in failure.message
    assert failure.log == "The end."
