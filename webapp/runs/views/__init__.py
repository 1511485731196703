"""The pages of runs and episodes."""
