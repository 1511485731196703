"""The model gateway, which alone holds keys, guards addresses, retries and meters.

Importing it loads no vendor's SDK.
"""

from sim_worker.gateway.addresses import check_address, parse_allowed
from sim_worker.gateway.check import check_endpoints
from sim_worker.gateway.episode import EpisodeModels
from sim_worker.gateway.loopback import Loopback, LoopbackModel, serve
from sim_worker.gateway.model import Retries, connect
from sim_worker.gateway.urls import VENDOR_URLS, normalise_base_url

__all__ = [
    "VENDOR_URLS",
    "EpisodeModels",
    "Loopback",
    "LoopbackModel",
    "Retries",
    "check_address",
    "check_endpoints",
    "connect",
    "normalise_base_url",
    "parse_allowed",
    "serve",
]
