"""Importing runs and evidence, and exporting evidence."""
