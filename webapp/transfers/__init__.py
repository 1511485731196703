"""Runs of InteractiveWorld in, and their evidence out."""
