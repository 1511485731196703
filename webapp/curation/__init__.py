"""Where curators draft tasks, replay their oracles, publish suites and open boards."""
