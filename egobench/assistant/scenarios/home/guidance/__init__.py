"""Guidance: take the wearer through a procedure that only the Assistant has worked out."""
