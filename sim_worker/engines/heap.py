"""Handing freed memory back to the system."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def trim_heap() -> None:
    """Images of all sizes leave holes in glibc's heap, up to a third of a process's memory."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
