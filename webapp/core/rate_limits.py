"""Counting actions in the cache, which every web process shares."""

import logging

from django.core.cache import cache

logger = logging.getLogger(__name__)


def allows(action: str, who: object, *, times: int, seconds: int) -> bool:
    """Count one more, and say whether it is within the limit. The period starts with the first."""
    key = f"rate.{action}.{who}"
    try:
        return cache.add(key, 1, seconds) or cache.incr(key) <= times
    except Exception as error:
        # A cache that is down must not take the service with it.
        logger.warning("The rate limit on %s is not applied: %r", action, error)
        return True
