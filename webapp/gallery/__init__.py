"""The public pages and API of tasks."""
