"""InteractiveWorld's Python API, so that programs written for its simulator run on this one."""
