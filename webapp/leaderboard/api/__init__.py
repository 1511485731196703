"""Boards, rankings and comparisons in `/api/v1/`."""
