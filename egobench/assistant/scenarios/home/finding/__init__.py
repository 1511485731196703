"""Finding: say where something is, from what went past the camera earlier."""
