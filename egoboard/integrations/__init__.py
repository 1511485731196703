"""Adapters for other projects. Each needs the extra of its name."""
