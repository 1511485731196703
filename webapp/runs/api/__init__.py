"""Runs and episodes in `/api/v1/`."""
