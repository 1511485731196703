"""Free of Django, so that the command line can read it too."""

MOST_RUNS = 12
"""In one comparison."""
