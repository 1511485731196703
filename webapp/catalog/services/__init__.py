"""Changes to tasks, suites and boards."""
