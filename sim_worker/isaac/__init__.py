"""The `isaac` engine: the operator's own install of InteractiveWorld.

It is tested against InteractiveWorld's documented contract, and has not been run on Isaac Sim.
"""

from sim_worker.isaac.doctor import check_imports, check_install
from sim_worker.isaac.driver import IsaacDriver
from sim_worker.isaac.install import Install

__all__ = ["Install", "IsaacDriver", "check_imports", "check_install"]
