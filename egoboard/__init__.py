"""What people import and type: the Python API, the command line and the integrations."""
