"""The pages of Play."""
