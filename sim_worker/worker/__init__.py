"""The worker: claims jobs from the server, plays them, and reports.

This face is what the server needs, and is cheap to import. `egoboard worker` starts in `service`.
"""

from sim_worker.worker.broker import broker_options

__all__ = ["broker_options"]
