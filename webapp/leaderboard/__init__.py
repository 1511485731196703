"""Dated rankings of a board's runs, and comparisons between runs."""
