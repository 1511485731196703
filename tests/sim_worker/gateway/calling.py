"""What the gateway's tests share."""

from egobench.chat import ChatMessage, ChatRequest
from sim_worker.gateway.model import CallContext, RemoteModel, Retries
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK

KEY = "sk-planted/0123456789"
QUICK = Retries(first_wait_s=0.001)
HELLO = ChatRequest("Be brief.", (ChatMessage("user", "Hello?"),))


def model_at(endpoint, addresses=LOOPBACK, retries=QUICK, **line):
    return RemoteModel(endpoint, CallContext(addresses, retries=retries, **line))
