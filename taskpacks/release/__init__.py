"""InteractiveWorld's layout on disk: reading it with every pin verified, and writing it."""

from taskpacks.release.layout import Release, ReleaseTask
from taskpacks.release.pins import IncompleteRelease
from taskpacks.release.reader import read_release
from taskpacks.release.writer import write_release

__all__ = ["IncompleteRelease", "Release", "ReleaseTask", "read_release", "write_release"]
