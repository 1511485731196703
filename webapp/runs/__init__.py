"""Submitted runs, their episodes, and the leases under which workers play them."""
