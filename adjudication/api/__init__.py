"""The HTTP API, which the workbench uses like any other program."""
