"""Turns relayed through the server: to a model on its owner's machine, or to a person."""
