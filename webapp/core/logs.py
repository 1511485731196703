"""Keeping secrets out of the log."""

import logging
import re

_TOKEN_IN_PATH = re.compile(r"(/(?:objects|shared|link|key|confirm-email)/)[^/\s]+")


class WithoutSecrets(logging.Filter):
    """Django logs a failed request's path, and some paths are permissions."""

    def filter(self, record: logging.LogRecord) -> bool:
        if vars(record).pop("request", None):
            record.msg, record.args = _TOKEN_IN_PATH.sub(r"\1…", record.getMessage()), None
        return True
