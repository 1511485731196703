"""A few engine processes, each holding many step-wise episodes.

An episode that waits for its model holds no core and no process of its own.
"""

from sim_worker.engines.playthrough import Playthrough, Setup, Tick
from sim_worker.engines.pool import EngineCrashed, EnginePool, cores, shared_pool, with_import_root
from sim_worker.engines.remote import RemotePlaythrough
from sim_worker.engines.setups import setup_of

__all__ = [
    "EngineCrashed",
    "EnginePool",
    "Playthrough",
    "RemotePlaythrough",
    "Setup",
    "Tick",
    "cores",
    "setup_of",
    "shared_pool",
    "with_import_root",
]
