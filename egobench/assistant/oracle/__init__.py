"""The best reply from any state of an episode, worked out from its pack and the true world."""

from egobench.assistant.oracle.policy import Oracle, can_be_saved, oracle_reply
from egobench.assistant.oracle.rules import broken_for_good

__all__ = ["Oracle", "broken_for_good", "can_be_saved", "oracle_reply"]
