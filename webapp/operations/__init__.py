"""The admin's pages: workers, queues, failures, people and the log."""
