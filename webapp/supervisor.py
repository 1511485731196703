"""Keeps the embedded install's processes alive, and stops them together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

GRACE_S = 10
HEALTHY_AFTER_S = 30
LONGEST_RESTART_DELAY_S = 30
LIFELINE = "EGOBOARD_STOP_WITH_PARENT"


@dataclass
class Child:
    name: str
    arguments: Sequence[str]
    """Of the `egoboard` command."""
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    pass_fds: Sequence[int] = ()
    _process: subprocess.Popen[bytes] | None = None
    _started_at: float = 0.0
    _start_at: float = 0.0
    _delay_s: float = 0.0

    def keep_alive(self, report: Callable[[str], None]) -> None:
        now = time.monotonic()
        if self._process and (status := self._process.poll()) is not None:
            self.stop()
            crash_loop = now - self._started_at < HEALTHY_AFTER_S
            self._delay_s = min(self._delay_s * 2 + 0.5, LONGEST_RESTART_DELAY_S) * crash_loop
            self._start_at = now + self._delay_s
            report(f"The {self.name} ended with status {status}, and is being restarted.")
        if self._process is None and now >= self._start_at:
            self._started_at = now
            # A session of its own keeps Ctrl-C from it, so that children stop in our order.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "egoboard.cli", *self.arguments],
                env={**os.environ, **self.environment, LIFELINE: "1"},
                stdin=subprocess.PIPE,
                # They log to stderr. On stdout Celery announces its shutdown, even when quiet.
                stdout=subprocess.DEVNULL,
                pass_fds=self.pass_fds,
                start_new_session=True,
            )

    def stop(self) -> None:
        if (process := self._process) is None:
            return
        assert process.stdin is not None
        process.stdin.close()  # See `stop_with_parent`.
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_S)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self._process = None


def supervise(
    children: Sequence[Child],
    *,
    on_start: Callable[[], None],
    on_stop: Callable[[], None],
    report: Callable[[str], None],
) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP, then stop the children, the last first."""
    signals: list[int] = []
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *(() if under_nohup else (signal.SIGHUP,))):
        signal.signal(number, lambda received, _: signals.append(received))
    starting = threading.Thread(target=on_start, daemon=True)
    try:
        while not signals:
            for child in children:
                child.keep_alive(report)
            if starting.ident is None:
                starting.start()
            time.sleep(0.1)
        with suppress(OSError):  # The terminal may be gone.
            on_stop()
    finally:
        for child in reversed(children):
            child.stop()


def stop_with_parent() -> None:
    """In a child: its stdin closes when the supervisor stops it, or dies, even by SIGKILL."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        # Work that is cut short now was meant to be. Errors still show.
        logging.disable(logging.WARNING)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.pop(LIFELINE, None):
        threading.Thread(target=wait, name="lifeline", daemon=True).start()
