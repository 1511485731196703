"""Typed views of a TaskPack's blocks. `taskpacks` exports them."""
