"""A suite played on this machine with no server, and reported in InteractiveWorld's shape."""
