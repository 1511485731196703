"""Handing freed memory back to the system."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
LEAN = {"MALLOC_MMAP_THRESHOLD_": str(2**19)}
"""Keeps images out of a new process's heap, which saves memory and costs a little CPU."""


def trim_heap() -> None:
    """Images of all sizes leave holes in glibc's heap, up to a third of a process's memory."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
