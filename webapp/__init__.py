"""The Django project, its apps and the `egoboard` command."""
