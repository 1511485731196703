"""`egoboard submit --relay`: a hosted run whose calls are answered from this machine.

It only dials out, and tells the server neither the model's URL nor its key.
"""

from egoboard.relay.local_models import LocalModel, ModelDown, Target
from egoboard.relay.relay import Relay
from egoboard.relay.server import RelayServer

__all__ = ["LocalModel", "ModelDown", "Relay", "RelayServer", "Target"]
