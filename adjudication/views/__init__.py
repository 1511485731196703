"""The pages under /review/."""
