"""The Gymnasium environment, `egoboard/Assistant-v0`."""
