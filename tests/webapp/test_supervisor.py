import os
import subprocess
import sys

from webapp.supervisor import LIFELINE

UNDER_NOHUP = """
import os, signal, time
from webapp.supervisor import supervise

def hang_up_then_interrupt():
    os.kill(os.getpid(), signal.SIGHUP)
    time.sleep(0.3)
    print("still up")
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGHUP, signal.SIG_IGN)
supervise([], on_start=hang_up_then_interrupt, on_stop=lambda: print("stopping"), report=print)
"""
CHILD = """
import logging, signal
from webapp.supervisor import stop_with_parent

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
stop_with_parent()
signal.sigwait([signal.SIGTERM])
logging.warning("cut short")
logging.error("broken")
"""


def run(script, **variables):
    command, environment = [sys.executable, "-c", script], os.environ | variables
    return subprocess.run(
        command, input="", env=environment, capture_output=True, text=True, check=True, timeout=60
    )


def test_under_nohup_it_outlives_the_terminal_and_says_once_that_it_stops():
    assert run(UNDER_NOHUP).stdout == "still up\nstopping\n"


def test_a_child_stops_when_its_stdin_closes_and_then_logs_only_errors():
    assert run(CHILD, **{LIFELINE: "1"}).stderr == "ERROR:root:broken\n"
