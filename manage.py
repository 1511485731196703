#!/usr/bin/env python
"""Django's own commands, on the data folder that `egoboard up` uses."""

from django.core.management import execute_from_command_line

from webapp.datadir import use_data_dir

if __name__ == "__main__":
    use_data_dir()
    execute_from_command_line()
