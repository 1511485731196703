"""Runs of the release in, and their evidence out."""
