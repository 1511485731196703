"""Tasks, the suites that freeze them, and the boards that host suites."""
