"""Reviewing: assignment, verdicts, consensus, appeals and the workbench."""
